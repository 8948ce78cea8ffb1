import {
  answers,
  button,
  downloaded,
  editor,
  expect,
  openExample,
  openFile,
  openModel,
  row,
  savedForms,
  sharedCopy,
  test,
  typeModel,
} from "./page";

test("the bag of mice shows 83/126, and follows its params @main", async ({ page }) => {
  await page.goto("");
  await expect(row(page, "princess")).toContainText("83/126");
  await page.getByLabel("w", { exact: true }).fill("1");
  await page.getByLabel("b", { exact: true }).fill("4");
  await page.getByLabel("b", { exact: true }).press("ArrowDown");
  await expect(row(page, "princess")).toContainText("1/2");
  await page.getByLabel("b", { exact: true }).fill("3 +");
  await expect(page.locator(".problem.error")).toBeVisible();
  await button(page, "Reset").click();
  await expect(row(page, "princess")).toContainText("83/126");
});

test("a mistake is marked at its place, also after wide characters", async ({ page }) => {
  await page.goto("");
  await expect(row(page, "princess")).toBeVisible();
  await typeModel(page, "#  🎲 é\nlet total = 2d6\nreturn totl + 1");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("totl");
  await expect(page.locator(".problem")).toContainText("line 3");
  await expect(page.locator(".results")).toHaveClass(/stale/);
  await button(page, "line 3").click();
  await page.keyboard.insertText("total");
  await expect(row(page, "8")).toContainText("1/6");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("a fault shows a play that reaches it", async ({ page }) => {
  await openModel(page, "let x = d6\nreturn 1 / (x - 4)");
  await page.getByText("One play that gets there").click();
  await expect(page.getByRole("listitem")).toContainText("d6 gives 4");
});

test("the editor highlights and completes", async ({ page }) => {
  await openModel(page, "let pool = roll(5, d6)\nreturn ");
  await expect(page.locator(".tok-keyword")).toHaveText(["let", "return"]);
  await expect(page.locator(".tok-atom")).toHaveText("d6");
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.type("larg");
  await page.getByRole("option", { name: "largest_set" }).click();
  await page.keyboard.type("(pool)");
  await expect(row(page, "5")).toContainText("1/1296");
});

test("an endless run shows progress, is cancelled, and the next one answers @main", async ({
  page,
}) => {
  await openModel(page, "3d6", { mode: "simulate", plays: 1e12 });
  await expect(answers(page)).toContainText(/[1-9][\d,]* of 1,000,000,000,000/);
  await button(page, "Cancel").click();
  await expect(answers(page)).toContainText("Stopped.");
  await expect.poll(() => page.workers().length).toBe(0);
  await page.getByLabel("Method").selectOption("Fractions");
  await expect(row(page, "10")).toContainText("1/8");
});

test("an edit abandons the run under way", async ({ page }) => {
  await openModel(page, "3d6", { mode: "simulate", plays: 1e12 });
  await expect(button(page, "Cancel")).toBeVisible();
  await page.getByLabel("Plays").fill("1000");
  await expect(answers(page)).toContainText("Estimated from 1,000 random plays");
  await expect(row(page, "10")).toContainText("±");
});

test("a model that runs out of memory gives a message, and the page goes on", async ({ page }) => {
  await openModel(page, "let xs = []\nfor i in 1..30 { xs.push(d20) }\nreturn xs", {
    megabytes: 64,
  });
  await expect(page.locator(".problem")).toContainText("64 MB of memory");
  await expect(page.locator(".problem")).not.toContainText("--");
  await typeModel(page, "2d6");
  await expect(row(page, "7")).toContainText("1/6");
});

test("so does one that the browser refuses memory", async ({ page }) => {
  // As on a phone: the module's memory cannot grow to what the engine's own limit allows.
  await page.route("**/*.wasm", async (route) => {
    const body = await (await route.fetch()).body();
    // The last limit in the memory section, in pages of 64 KB: 32,768 becomes 1,024.
    const at = body.indexOf(Buffer.from([0x80, 0x80, 0x02]));
    body.set([0x80, 0x88, 0x00], at);
    await route.fulfill({ body });
  });
  await openModel(page, "let xs = []\nfor i in 1..30 { xs.push(d20) }\nreturn xs");
  await expect(answers(page)).toContainText("more memory than the browser gives");
  await expect(button(page, "Simulate instead")).toBeVisible();
  await typeModel(page, "2d6");
  await expect(row(page, "7")).toContainText("1/6");
});

test("a worker that has grown large is ended, and its answer stays", async ({ page }) => {
  await openModel(page, "let xs = []\nfor i in 1..30 { xs.push(d20) }\nreturn xs", {
    megabytes: 256,
  });
  const first = page.workers()[0] ?? (await page.waitForEvent("worker"));
  await expect(page.locator(".problem")).toContainText("256 MB of memory");
  await expect.poll(() => page.workers().includes(first)).toBe(false);
  await expect(button(page, "Simulate instead")).toBeVisible();
});

test("a label stays text", async ({ page }) => {
  const label = "<img src=x onerror=alert(1)>";
  await openModel(
    page,
    `maximize\nlet x = choose(["${label}", "b"])\nreturn gain: x != "b", pick: x`,
    {},
    label,
  );
  await expect(row(page, label)).toContainText("100%");
  await expect(page.getByRole("region", { name: "Best play" })).toContainText(label);
  const svg = await downloaded(page, "Download SVG");
  expect(svg).toContain("&lt;img");
  expect(svg).not.toContain("<img");
  await typeModel(page, `"${label}" + 1`);
  await expect(page.locator(".problem")).toBeVisible();
  await expect(page.locator("main img:not(.cm-widgetBuffer)")).toHaveCount(0);
});

test("designs stand side by side, at least and at most", async ({ page }) => {
  await openModel(page, "2d6");
  await button(page, "+ Compare").click();
  await typeModel(page, "2 * d6");
  await expect(row(page, "7").locator(".full")).toHaveText(["1/6", "0"]);
  await page.getByRole("radio", { name: "At least" }).check();
  await expect(row(page, "≥ 7").locator(".full")).toHaveText(["7/12", "1/2"]);
  await page.getByRole("radio", { name: "At most" }).check();
  await expect(row(page, "≤ 3").locator(".full")).toHaveText(["1/12", "1/6"]);
  await expect(page.locator(".chart > svg path")).toHaveCount(2);
  expect(await downloaded(page, "Download CSV")).toMatch(/^model 2,result,2,.*,1,6$/m);
  await button(page, "Remove this design").click();
  await expect(row(page, "≤ 3").locator(".full")).toHaveText(["1/12"]);
});

test("a long table has pages, and what is not listed is told", async ({ page }) => {
  await openModel(page, "d6!");
  await expect(row(page, "not listed")).toBeVisible();
  await expect(answers(page)).toContainText("21/5");
  await button(page, "Next").click();
  await expect(row(page, "61")).toContainText(`1/${6 ** 11}`);
});

test("best play is a table", async ({ page }) => {
  await openModel(
    page,
    'maximize\nlet x = d6\nif choose(["keep", "again"]) == "again" { x = d6 }\nx',
  );
  const best = page.getByRole("region", { name: "Best play" });
  await expect(best).toContainText("17/4");
  await button(page, "List every choice").click();
  await page.getByLabel("Find a situation").fill("x=3");
  await expect(best.locator("tbody td")).toHaveText(["3", "x = 3", "again 3.5", "keep 3"]);
  expect((await downloaded(page, "Download the strategy")).trim().split("\n")).toHaveLength(7);
});

test("a link restores a model with its params and view", async ({ page }) => {
  await openModel(page, "# é 🎲\nparam n = 2\nroll(n, d6).sum()");
  await page.getByLabel("n", { exact: true }).fill("3");
  await page.getByRole("radio", { name: "At least" }).check();
  const other = await sharedCopy(page);
  await expect(row(other, "≥ 17")).toContainText("1/54");
  await expect(editor(other)).toContainText("é 🎲");
  await other.close();
});

test("a draft survives a reload, an example and a bad link @main", async ({ page }) => {
  await openModel(page, "d4");
  await typeModel(page, "d8 + 100");
  await page.reload();
  await expect(row(page, "101")).toContainText("1/8");
  await openExample(page, "craps");
  await expect(answers(page)).toContainText("244/495");
  await button(page, "Bring it back").click();
  await page.goto("#models/1/eJyrVkpJLc5M");
  await expect(page.getByRole("alert")).toContainText("damaged or cut short");
  await page.goto("#models/3/e30");
  await expect(page.getByRole("alert")).toContainText("newer oddsmith");
  await expect(row(page, "101")).toContainText("1/8");
});

test("a file opens however it was saved, or is refused by name", async ({ page }) => {
  await page.goto("");
  for (const [index, saved] of savedForms(
    'let x = d4\nif x == 1 { "é" } else { "e" }\n',
  ).entries()) {
    await openFile(page, `form${index}.odds`, saved);
    await expect(page.getByLabel("Name of the design")).toHaveValue(`form${index}`);
    await expect(row(page, "é")).toContainText("1/4");
  }
  await openFile(page, "old.odds", Buffer.from('"é"', "latin1"));
  await expect(page.getByRole("alert")).toContainText("old.odds: it is not UTF-8");
  await expect(row(page, "é")).toContainText("1/4");
});

test("a pasted AnyDice program runs after one click, and keeps its language", async ({ page }) => {
  await openModel(page, "d2");
  await typeModel(page, "output [highest 3 of 4d6]");
  await button(page, "Run it as AnyDice").click();
  await expect(row(page, "18")).toContainText("7/432");
  await expect(row(await sharedCopy(page), "18")).toContainText("7/432");
  await page.keyboard.press("Escape");
  await typeModel(page, "d8");
  await button(page, "Run it as a model").click();
  await expect(row(page, "8")).toContainText("1/8");
  await openFile(page, "Old.AnyDice", Buffer.from("\\ a note \\\r\noutput 2@3d4"));
  await expect(row(page, "4")).toContainText("5/32");
});
