import { render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { load } from "./engine/client";
import icon from "./icon.svg";
import { Kruskal } from "./kruskal/Kruskal";
import { Game } from "./mines/Game";
import { PositionEditor } from "./mines/PositionEditor";
import { Playground } from "./models/Playground";
import { viewOf } from "./saving/link";
import { ThemeButton } from "./ui/ThemeButton";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/models.css";
import "./styles/answers.css";
import "./styles/mines.css";
import "./styles/kruskal.css";

const VIEWS = [
  { name: "models", title: "Playground", View: Playground, part: "models" },
  { name: "mines", title: "Minesweeper", View: Game, part: "mines" },
  { name: "position", title: "Solver", View: PositionEditor, part: "mines" },
  { name: "kruskal", title: "Kruskal", View: Kruskal, part: "models" },
] as const;

const viewNamed = (name: string) => VIEWS.find((view) => view.name === name) ?? VIEWS[0];

function App() {
  const [name, setName] = useState(viewOf(location.hash));
  const current = viewNamed(name);
  useLayoutEffect(() => {
    const follow = () => setName(viewOf(location.hash));
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useLayoutEffect(() => {
    document.title = `${current.title} · oddsmith`;
  }, [current]);
  return (
    <>
      <header class="masthead">
        <h1>
          <img src={icon} alt="" width={26} height={26} />
          oddsmith
        </h1>
        <nav aria-label="Views">
          {VIEWS.map((view) => (
            <a key={view.name} href={`#${view.name}`} aria-current={view === current && "page"}>
              {view.title}
            </a>
          ))}
        </nav>
        <ThemeButton />
      </header>
      <main>
        <current.View />
      </main>
    </>
  );
}

// The engine loads while the view is drawn. The view reports it if that fails.
load(viewNamed(viewOf(location.hash)).part).catch(() => undefined);
render(<App />, document.getElementById("app") ?? document.body);
