import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import type { Paging } from "../engine/messages";

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: readonly (readonly [value: T, text: string])[];
  onChange: (value: T) => void;
}

/** One of a few options, all in sight. */
export function Segments<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={text}>
          <input
            type="radio"
            name={name}
            checked={option === value}
            onChange={() => onChange(option)}
          />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}

export function Select<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={String(value)}
        onChange={(event) => {
          const chosen = options[event.currentTarget.selectedIndex];
          if (chosen) onChange(chosen[0]);
        }}
      >
        {options.map(([option, text]) => (
          <option key={text} value={String(option)}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

interface NumberProps {
  label: string;
  value: number;
  min: number;
  max: number;
  onChange: (value: number) => void;
}

/**
 * A whole number. One out of range is marked and not passed on. With `settled`, a number is passed
 * on only once it is entered, for when those on the way to it would do harm.
 */
export function NumberField(props: NumberProps & { settled?: boolean }) {
  const { label, value, min, max, onChange, settled = false } = props;
  const [typed, setTyped] = useState<string>();
  const pass = ({ validity, valueAsNumber }: HTMLInputElement) =>
    validity.valid && valueAsNumber !== value && onChange(valueAsNumber);
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="number"
        required
        style={{ width: `${Math.min(String(max).length, 9) + 5}ch` }}
        title={`From ${min} to ${max.toLocaleString("en")}`}
        {...{ min, max }}
        value={typed ?? value}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          if (!settled) pass(currentTarget);
        }}
        onChange={({ currentTarget }) => settled && pass(currentTarget)}
        onBlur={() => setTyped(undefined)}
      />
    </label>
  );
}

/** An empty one stands for its example. */
export function TextField(props: {
  label: string;
  value: string;
  example: string;
  onChange: (value: string) => void;
}) {
  return (
    <label class="field">
      <span>{props.label}</span>
      <input
        value={props.value}
        placeholder={props.example}
        size={Math.max(8, props.example.length)}
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => props.onChange(event.currentTarget.value)}
      />
    </label>
  );
}

export function Slider({ label, value, min, max, onChange }: NumberProps) {
  return (
    <label class="slider">
      <span>{label}</span>
      <b aria-hidden="true">{value}</b>
      <input
        type="range"
        {...{ min, max, value }}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}

export function Toggle(props: { label: string; on: boolean; onChange: (on: boolean) => void }) {
  return (
    <label class="toggle">
      <input type="checkbox" checked={props.on} onChange={() => props.onChange(!props.on)} />
      {props.label}
    </label>
  );
}

export function OpenButton(props: { label?: string; onOpen: (file: File) => void }) {
  const { label = "Open", onOpen } = props;
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button onClick={() => input.current?.click()}>{label}</button>
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ currentTarget }) => {
          const file = currentTarget.files?.[0];
          if (file) onOpen(file);
          currentTarget.value = "";
        }}
      />
    </>
  );
}

export function Pager({ paging, onTurn }: { paging: Paging; onTurn: (page: number) => void }) {
  const { page, pages, from, to, rows } = paging;
  if (pages === 1) return null;
  const count = (number: number) => number.toLocaleString("en");
  return (
    <div class="pager">
      <button disabled={page === 0} onClick={() => onTurn(page - 1)}>
        Previous
      </button>
      <input
        type="range"
        aria-label="Page"
        min={0}
        max={pages - 1}
        value={page}
        onInput={(event) => onTurn(event.currentTarget.valueAsNumber)}
      />
      <span>
        {count(from + 1)}–{count(to)} of {count(rows)}
      </span>
      <button disabled={page === pages - 1} onClick={() => onTurn(page + 1)}>
        Next
      </button>
    </div>
  );
}

export function Toolbar({ children }: { children: ComponentChildren }) {
  return <div class="toolbar">{children}</div>;
}
