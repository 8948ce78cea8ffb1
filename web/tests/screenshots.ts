// Takes each view at both widths in both themes, into the folder that SCREENSHOTS names.

import { readFileSync } from "node:fs";
import { button, expect, linkTo, test } from "./page";

const folder = process.env.SCREENSHOTS ?? "test-results/screenshots";
const example = (path: string) => readFileSync(`../examples/${path}.odds`, "utf8");
const attack = (name: string) => ({
  name,
  text: example("dice/dnd_attack"),
  settings: [["mode", name]],
});
const row = [..."35214632541162453326154236115432642513342165241356"].map(Number);

const SCENES = {
  playground: linkTo("models", {
    designs: [{ name: "bag_of_mice", text: example("puzzles/bag_of_mice") }],
  }),
  designs: linkTo("models", {
    designs: ["advantage", "normal", "disadvantage"].map(attack),
    view: "at_least",
  }),
  outputs: linkTo("models", {
    designs: [{ name: "ability_scores", text: example("dice/ability_scores") }],
  }),
  "best-play": linkTo("models", {
    designs: [{ name: "secretary", text: example("choices/secretary") }],
    strategy: true,
  }),
  mistake: linkTo("models", { designs: [{ text: "let total = 2d6\nreturn totl + 1" }] }),
  gallery: "#models",
  minesweeper: linkTo("mines", { board: "16x16x40", rule: "opening", seed: 3, clicks: [119] }),
  solver: "#position",
  kruskal: linkTo("kruskal", { row, within: 5, sides: 6, starts: [0, 1] }),
};

for (const [device, width, height] of [
  ["wide", 1280, 800],
  ["phone", 390, 800],
] as const) {
  test(device, async ({ page }) => {
    await page.setViewportSize({ width, height });
    for (const [scene, link] of Object.entries(SCENES)) {
      await page.emulateMedia({ reducedMotion: "reduce" });
      await page.goto(link);
      await expect(page.locator(".chance, .problem, .board .risk, .chart").first()).toBeVisible();
      if (scene === "gallery") await button(page, "Examples").click();
      if (scene === "minesweeper") await button(page, "Hint").click();
      if (scene === "minesweeper" || scene === "solver")
        await expect(page.locator(".advised")).toBeVisible();
      await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({
          path: `${folder}/${scene}-${device}-${colorScheme}.png`,
          fullPage: device === "phone",
        });
      }
    }
  });
}
