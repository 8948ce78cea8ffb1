// Work is never lost.

import type { Page } from "@playwright/test";
import {
  button,
  downloaded,
  editor,
  expect,
  linkTo,
  openExample,
  openFile,
  openModel,
  row,
  savedForms,
  test,
  typeModel,
} from "./page";

const dialog = (page: Page) => page.getByRole("dialog", { name: "Drafts" });
const listed = (page: Page) => dialog(page).locator("li b");

async function expectDrafts(page: Page, titles: string[]) {
  await button(page, "Drafts").click();
  await expect.poll(async () => (await listed(page).allInnerTexts()).sort()).toEqual(titles.sort());
  await button(page, "Close").click();
}

async function loadDrafts(page: Page, buffer: Buffer) {
  const file = { name: "drafts.json", mimeType: "application/json", buffer };
  await dialog(page).locator("input[type=file]").setInputFiles(file);
}

test("a tab with a link leaves another tab's model alone @main", async ({ page, context }) => {
  await openModel(page, "d4");
  const other = await context.newPage();
  await other.goto("");
  await typeModel(other, "d8 + 100");
  await expect(row(other, "101")).toBeVisible();
  await other.close();
  await page.bringToFront();
  await page.getByRole("radio", { name: "At least" }).check();
  await page.reload();
  await expect(editor(page)).toHaveText("d4");
  await expectDrafts(page, ["d8 + 100"]);
});

test("two tabs that edit one draft make two", async ({ page, context }) => {
  await openModel(page, "d4");
  await typeModel(page, "d6");
  const other = await context.newPage();
  await other.goto("");
  await expect(editor(other)).toHaveText("d6");
  await typeModel(other, "d6 + 1");
  await typeModel(page, "d6 + 2");
  await expectDrafts(other, ["d6 + 1", "d6 + 2"]);
});

test("looking at examples makes no draft and pushes none out", async ({ page }) => {
  await openModel(page, "d4");
  await typeModel(page, "d8 + 100");
  for (let example = 0; example < 13; example++) {
    await button(page, "Examples").click();
    await page.locator(".gallery button").nth(example).click();
    await page.getByRole("radio", { name: "At least" }).check();
  }
  await button(page, "Drafts").click();
  await expect(listed(page)).toHaveText(["d8 + 100"]);
  await listed(page).click();
  await expect(row(page, "101")).toContainText("1/8");
});

test("a model that is typed over an example has neither its name nor its params", async ({
  page,
}) => {
  await page.goto("");
  await page.getByLabel("w", { exact: true }).fill("7");
  await typeModel(page, "param w = 1\nw * 100");
  await expect(row(page, "100")).toContainText("100%");
  await expect(page.getByLabel("Name of the design")).toHaveValue("model");
});

test("Save keeps params and every design", async ({ page }) => {
  await openModel(page, "param n = 1\nd4 * n");
  expect(await downloaded(page, "Save")).toBe("param n = 1\nd4 * n");
  await button(page, "+ Compare").click();
  await page.getByLabel("n", { exact: true }).fill("2");
  const saved = await downloaded(page, "Save");
  await button(page, "New").click();
  await openFile(page, "model.oddsmith.json", Buffer.from(saved));
  await expect(row(page, "8").locator(".full")).toHaveText(["0", "1/4"]);
});

test("each design has its own undo, and a removed one comes back @main", async ({ page }) => {
  await openModel(page, "d4");
  await typeModel(page, "d6");
  await button(page, "+ Compare").click();
  await typeModel(page, "d8");
  await button(page, "model").click();
  await editor(page).press("ControlOrMeta+z");
  await expect(editor(page)).toHaveText("d4");
  await button(page, "Remove this design").click();
  await expect(row(page, "1").locator(".full")).toHaveText(["1/8"]);
  await button(page, "Undo").click();
  await expect(row(page, "1").locator(".full")).toHaveText(["1/4", "1/8"]);
});

test("the browser is asked to keep drafts, and all of them go to a file and back", async ({
  page,
}) => {
  await page.addInitScript(() => {
    navigator.storage.persist = () => Promise.resolve(Boolean((window.name = "asked")));
  });
  await page.goto(linkTo("position", { position: "2x1x1\nHH\n" }));
  await page.getByRole("gridcell").first().press("1");
  await openModel(page, "d4");
  await typeModel(page, '"é"');
  expect(await page.evaluate(() => window.name)).toBe("asked");
  await button(page, "Drafts").click();
  const file = await downloaded(page, "Download all");
  for (const saved of savedForms(file)) {
    for (let draft = 0; draft < 2; draft++) await button(page, "Delete").first().click();
    await expect(listed(page)).toHaveCount(0);
    await loadDrafts(page, saved);
    await expect(listed(page)).toHaveText(['"é"', "2x1x1 position, 1 opened"]);
  }
  await loadDrafts(page, Buffer.from(file.slice(0, 80)));
  await expect(dialog(page).getByRole("alert")).toContainText("cut short");
  await expect(listed(page)).toHaveCount(2);
});

test("a full storage is told", async ({ page }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await openModel(page, "d4");
  await typeModel(page, "d8 + 100");
  await expect(page.getByRole("alert")).toContainText("will not keep your draft");
  await openExample(page, "craps");
  await button(page, "Undo").click();
  await expect(editor(page)).toHaveText("d8 + 100");
});

test("drafts of version 1 open whole, with their dice respelled", async ({ page }) => {
  await page.goto("#kruskal");
  const old = (name: string, text: string, settings: string[][]) => ({
    designs: [{ name, text, settings }],
    view: "exactly",
  });
  const record = {
    value: old("mine", "param n = 1\nn + 2d6ro2", [["n", "100"]]),
    earlier: [old("older", "d8 + 7", [])],
    edited: true,
  };
  await page.evaluate(
    (json) => localStorage.setItem("oddsmith/1/models", json),
    JSON.stringify(record),
  );
  await page.goto("#models");
  await page.reload();
  await expect(editor(page)).toContainText("n + 2d6ro<=2");
  await expect(page.getByLabel("n", { exact: true })).toHaveValue("100");
  await button(page, "Drafts").click();
  await expect(page.getByRole("dialog")).toContainText("older: d8 + 7");
});
