import type { Method } from "../engine/messages";
import { NumberField, Select, Toggle, Toolbar } from "../ui/controls";
import { MEGABYTES, MOST_PLAYS, type Sheet } from "./sheet";

const MODES = [
  ["auto", "Automatic"],
  ["exact", "Fractions"],
  ["float", "Decimals"],
  ["simulate", "Simulate"],
] as const;

interface Props {
  method: Method & Pick<Sheet, "megabytes">;
  onChange: (changes: Partial<Sheet>) => void;
}

export function MethodFields({ method, onChange }: Props) {
  return (
    <Toolbar>
      <Select
        label="Method"
        value={method.mode}
        options={MODES}
        onChange={(mode) => onChange({ mode })}
      />
      {method.mode === "simulate" && (
        <>
          <NumberField
            label="Plays"
            value={method.plays}
            min={1}
            max={MOST_PLAYS}
            onChange={(plays) => onChange({ plays })}
          />
          <NumberField
            label="Seed"
            value={method.seed}
            min={0}
            max={Number.MAX_SAFE_INTEGER}
            onChange={(seed) => onChange({ seed })}
          />
        </>
      )}
      <Select
        label="Memory"
        value={method.megabytes}
        options={MEGABYTES.map((size) => [size, `${size} MB`] as const)}
        onChange={(megabytes) => onChange({ megabytes })}
      />
      <Toggle label="Mean only" on={method.summary} onChange={(summary) => onChange({ summary })} />
    </Toolbar>
  );
}
