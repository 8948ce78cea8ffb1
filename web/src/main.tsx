import { render } from "preact";
import { App } from "./App";
import { keepFocus } from "./ui/keepFocus";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/models.css";
import "./styles/answers.css";
import "./styles/mines.css";
import "./styles/kruskal.css";
import "./styles/manual.css";
import "./styles/touch.css";

keepFocus();
render(<App />, document.getElementById("app") ?? document.body);
