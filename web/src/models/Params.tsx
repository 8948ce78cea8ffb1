import type { Design, Param } from "../engine/messages";

interface Props {
  params: Param[];
  settings: Design["settings"];
  /** Quick changes of one `group` are undone together. */
  onChange: (settings: Design["settings"], group?: string) => void;
}

/** An input for each param. An empty one means the model's own value. */
export function Params({ params, settings, onChange }: Props) {
  if (params.length === 0) return null;
  return (
    <div class="params" role="group" aria-label="Params">
      {params.map(({ name, default: written }) => {
        const value = settings.find(([other]) => other === name)?.[1];
        const others = settings.filter(([other]) => other !== name);
        const set = (value: string) =>
          onChange(value === written ? others : [...others, [name, value]], `param ${name}`);
        const current = value?.trim() || written;
        const whole = /^-?\d{1,15}$/.test(current);
        const step = (by: number) => set(String(Number(current) + by));
        return (
          <div key={name} class={current === written ? "param" : "param changed"}>
            <label for={`param-${name}`}>{name}</label>
            <div class="stepper">
              {whole && (
                <button tabIndex={-1} aria-label={`Lower ${name}`} onClick={() => step(-1)}>
                  −
                </button>
              )}
              <input
                key="input"
                id={`param-${name}`}
                value={value ?? written}
                placeholder={written}
                size={Math.min(24, Math.max(3, current.length))}
                autocapitalize="off"
                autocomplete="off"
                spellcheck={false}
                onInput={(event) => set(event.currentTarget.value)}
                onKeyDown={(event) => {
                  if (!whole || (event.key !== "ArrowUp" && event.key !== "ArrowDown")) return;
                  event.preventDefault();
                  step(event.key === "ArrowUp" ? 1 : -1);
                }}
              />
              {whole && (
                <button tabIndex={-1} aria-label={`Raise ${name}`} onClick={() => step(1)}>
                  +
                </button>
              )}
            </div>
          </div>
        );
      })}
      {params.some(({ name }) => settings.some(([other]) => other === name)) && (
        <button class="quiet" onClick={() => onChange([])}>
          Reset
        </button>
      )}
    </div>
  );
}
