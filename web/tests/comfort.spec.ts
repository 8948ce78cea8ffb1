// Layout and focus.

import type { Page } from "@playwright/test";
import { button, cell, editor, expect, linkTo, openExample, openModel, row, test } from "./page";

const EXPERT = linkTo("mines", { board: "30x16x99", rule: "opening", seed: 1, clicks: [479] });
const VIEWS = {
  models: ".chance",
  mines: ".cell",
  position: ".board .risk",
  kruskal: ".chart",
  manual: "article table, article pre",
};

const expectFocusKept = (page: Page) => expect(page.locator("main:focus-within")).toHaveCount(1);

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true });

  test("no view is too wide, and no control is under 44 px", async ({ page }) => {
    for (const [view, ready] of Object.entries(VIEWS)) {
      await page.goto(`#${view}`);
      await expect(page.locator(ready).first()).toBeVisible();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
        360,
      );
      const controls = "button:not(.link, .die), select, nav a, .button, .toggle, .segments span";
      const small = await page.locator(controls).evaluateAll((all) =>
        all
          .filter((one) => one instanceof HTMLElement)
          .filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < 44)
          .map((one) => one.textContent),
      );
      expect(small).toEqual([]);
    }
  });

  test("the advised cell, its row number and the hint are in view", async ({ page }) => {
    await page.goto(EXPERT);
    await button(page, "Hint").click();
    await expect(page.locator(".advised")).toBeInViewport({ ratio: 1 });
    await page.locator(".advised").click({ trial: true });
    await expect(page.locator("[role=row]:has(.advised) .axis")).toBeInViewport();
    await expect(page.getByRole("status")).toBeInViewport({ ratio: 1 });
  });

  test("the values stay beside the last design", async ({ page }) => {
    const designs = [4, 6, 8, 10, 12].map((sides) => ({ name: `d${sides}`, text: `3d${sides}` }));
    await page.goto(linkTo("models", { designs }));
    await row(page, "3").getByRole("cell").last().scrollIntoViewIfNeeded();
    await expect(row(page, "3").getByRole("rowheader")).toBeInViewport({ ratio: 0.9 });
  });

  test("Kruskal's slider stays where it is", async ({ page }) => {
    await page.goto("#kruskal");
    const slider = page.getByLabel("Dice in the row");
    await slider.fill("20");
    const before = await slider.boundingBox();
    await slider.fill((await slider.getAttribute("max"))!);
    await expect(page.locator(".headline:not(.stale)")).toContainText("%");
    expect(await slider.boundingBox()).toEqual(before);
  });
});

test("the expert board fits a window of 1280 px", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto(EXPERT);
  await expect(cell(page, 29, 15)).toBeVisible();
  expect(await page.locator(".board").evaluate((one) => one.scrollWidth - one.clientWidth)).toBe(0);
});

test("the focus is kept after Reset, an example, Cancel and New", async ({ page }) => {
  await page.goto("");
  await page.getByLabel("w", { exact: true }).fill("1");
  await button(page, "Reset").press("Enter");
  await expectFocusKept(page);
  await openExample(page, "craps");
  await expectFocusKept(page);
  await openModel(page, "3d6", { mode: "simulate", plays: 1e12 });
  await button(page, "Cancel").press("Enter");
  await expectFocusKept(page);
  await button(page, "New").press("Enter");
  await expect(editor(page)).toBeFocused();
});

test("the theme button changes the palette, and is remembered @main", async ({ page }) => {
  await page.goto("");
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(245, 244, 240)");
  await page.getByRole("button", { name: "light and dark" }).click();
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(17, 20, 22)");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(17, 20, 22)");
});
