// The screen and the files tell the same truth.

import { answers, button, downloaded, expect, linkTo, openModel, row, test } from "./page";

const COMPARISON = [
  { name: "one", text: "d4" },
  { name: "gap", text: "pick([0, 5, 6])" },
];

test("the JSON of a comparison is one document", async ({ page }) => {
  await page.goto(linkTo("models", { designs: COMPARISON }));
  const parsed: unknown = JSON.parse(await downloaded(page, "Download JSON"));
  expect(parsed).toMatchObject([{ model: "one" }, { model: "gap" }]);
});

test("at least has a figure for a value that only another design lists", async ({ page }) => {
  const designs = [{ text: "d6!" }, { text: "d12" }];
  await page.goto(linkTo("models", { designs, view: "at_least" }));
  await expect(row(page, "≥ 4").locator(".full")).toHaveText([/^(1\/2|≈ 0\.5)$/, "3/4"]);
  await expect(row(page, "≥ 6").locator("b")).toHaveText(["16.67%", "58.33%"]);
  await expect(row(page, "≥ 12").locator("b")).toHaveText(["2.78%", "8.33%"]);
});

test("a strategy is searched by comparisons and by the option taken", async ({ page }) => {
  const model = 'maximize\nlet pot = d20\nif choose(["hold", "roll"]) == "roll" { pot = d20 }\npot';
  await openModel(page, model);
  await expect(answers(page)).toContainText("first 12 of 20 opening choices");
  await button(page, "List every choice").click();
  const rows = { "pot == 20": 1, hold: 10, "pot >= 9, roll": 2, "luck = 1": 0 };
  for (const [search, count] of Object.entries(rows)) {
    await page.getByLabel("Find a situation").fill(search);
    await expect(page.locator(".choices tbody tr")).toHaveCount(count);
  }
  await expect(page.getByRole("status")).toContainText("The situations have pot");
});

test("a downloaded chart has the screen's colours, and steps over what cannot come up", async ({
  page,
}) => {
  const designs = ["return a: 1, b: 2", "return a: 1, c: d2", "return a: 1, c: pick([0, 5, 6])"];
  await page.goto(
    linkTo("models", { designs: designs.map((text) => ({ text })), view: "at_least" }),
  );
  await expect(page.locator(".chart > svg path").last()).toHaveCSS("stroke", "rgb(0, 158, 115)");
  const svg = await downloaded(page, "Download SVG");
  const lines = [...svg.matchAll(/<polyline points="([^"]*)" fill="none" stroke="#009e73"/g)];
  const corners = lines.map(([, points = ""]) => points.split(/[ ,]/));
  // Between 2 and 5 the line keeps the height that it has at 5.
  const [left, from, right, to, ...more] = corners.at(-1) ?? [];
  expect(Number(right) - Number(left)).toBeGreaterThan(300);
  expect([to, more]).toEqual([from ?? "a step", []]);
});
