import { useLayoutEffect, useState } from "preact/hooks";
import * as v from "valibot";
import { shared } from "../saving/storage";

const KEY = "oddsmith/1/theme";

/** Switches between light and dark. Until it is pressed, the system decides. */
export function ThemeButton() {
  const [theme, setTheme] = useState(() => shared.get(KEY, v.picklist(["light", "dark"])));
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme ?? "";
  }, [theme]);
  const toggle = () => {
    const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    const next = dark ? "light" : "dark";
    shared.set(KEY, next);
    setTheme(next);
  };
  return (
    <button class="quiet theme" aria-label="Switch between light and dark" onClick={toggle}>
      <svg viewBox="0 0 20 20" width={18} height={18} aria-hidden="true">
        <circle cx={10} cy={10} r={8} fill="none" stroke="currentColor" stroke-width={1.75} />
        <path d="M10 2a8 8 0 0 1 0 16z" fill="currentColor" />
      </svg>
    </button>
  );
}
