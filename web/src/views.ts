// The page's views. Each one's code and part of the engine are fetched when it is first shown.

import type { ComponentType } from "preact";
import type { Part } from "./engine/workerMessages";
import { TABLE } from "./kruskal/table";
import { POSITION } from "./mines/positionDraft";
import { GAME } from "./mines/record";
import { SHEET } from "./models/sheet";
import type { Kind } from "./saving/kind";

export interface View {
  /** What its address starts with. */
  name: string;
  title: string;
  component: () => Promise<ComponentType>;
  /** What it keeps in links and drafts. */
  kind?: Kind;
  /** The part of the engine that its first answer needs. */
  part?: Part;
}

export const VIEWS: [View, ...View[]] = [
  {
    name: SHEET.view,
    title: "Playground",
    component: async () => (await import("./models/Playground")).Playground,
    kind: SHEET,
    part: "models",
  },
  {
    name: GAME.view,
    title: "Minesweeper",
    component: async () => (await import("./mines/Game")).Game,
    kind: GAME,
    part: "mines",
  },
  {
    name: POSITION.view,
    title: "Solver",
    component: async () => (await import("./mines/PositionEditor")).PositionEditor,
    kind: POSITION,
    part: "mines",
  },
  {
    name: "replays",
    title: "Replays",
    component: async () => (await import("./mines/Replays")).Replays,
    part: "mines",
  },
  {
    name: TABLE.view,
    title: "Kruskal",
    component: async () => (await import("./kruskal/Kruskal")).Kruskal,
    kind: TABLE,
    part: "models",
  },
  {
    name: "manual",
    title: "Manual",
    component: async () => (await import("./manual/Manual")).Manual,
  },
];

export const KINDS = VIEWS.flatMap(({ kind }) => kind ?? []);

export function viewNamed(name: string): View {
  return VIEWS.find((view) => view.name === name) ?? VIEWS[0];
}
