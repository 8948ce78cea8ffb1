import type { Page } from "@playwright/test";
import {
  button,
  cell,
  downloaded,
  expect,
  linkTo,
  openFile,
  savedForms,
  sharedCopy,
  test,
} from "./page";

const ONE_TWO_ONE = "5x2x2\n11211\nHHHHH\n";
const BEGINNER = { board: "9x9x10", rule: "opening", seed: 1 };

const status = (page: Page) => page.getByRole("status");

async function expectCell(page: Page, x: number, y: number, words: string) {
  await expect(cell(page, x, y)).toHaveAttribute("aria-label", new RegExp(`: ${words}`));
}

test("a game is played with hints @main", async ({ page }) => {
  await page.goto(linkTo("mines", BEGINNER));
  const reasons: string[] = [];
  await expect(button(page, "Hint")).toBeVisible();
  while (!(await button(page, "Play again").isVisible())) {
    await button(page, "Hint").click();
    await expect(page.locator(".cell.advised")).toHaveCount(1);
    reasons.push(await status(page).innerText());
    await page.locator(".cell.advised").click();
    await expect(page.locator(".cell.advised")).toHaveCount(0);
    await expect(page.getByRole("grid")).toHaveAttribute("aria-busy", "false");
  }
  await expect(status(page)).toContainText("Won");
  await expect(page.locator(".board .opened")).toHaveCount(71);
  expect(reasons[0]).toMatch(/^Start at/);
  expect(reasons[1]).toMatch(/is safe\. That follows from the \d at/);
});

test("the player can be watched", async ({ page }) => {
  await page.goto(linkTo("mines", BEGINNER));
  await button(page, "Watch").click();
  await expect(status(page)).toContainText("Won");
});

test("a wrong flag leaves the risks true, and a loss can be undone", async ({ page }) => {
  await page.goto(linkTo("mines", { ...BEGINNER, clicks: [40] }));
  const safe = page.locator(".board .safe").first();
  const name = await safe.getAttribute("aria-label");
  await safe.click({ button: "right" });
  await expect(page.locator(".board .flagged")).toHaveAttribute(
    "aria-label",
    name!.replace("safe", "flagged, safe"),
  );
  await page.locator(".board .mine").first().click();
  await expect(status(page)).toContainText("Lost");
  await expect(page.locator(".board .mine")).toHaveCount(10);
  await expect(page.locator(".misflagged")).toHaveCount(1);
  await button(page, "Undo").click();
  await page.reload();
  await expect(status(page)).toContainText("Your move");
  await expect(page.locator(".board .flagged")).toHaveCount(1);
});

test("a position is edited by keyboard and mouse, and its odds follow the total", async ({
  page,
}) => {
  await page.goto(linkTo("position", { position: "4x4x3\nHHHH\nHHHH\nHHHH\nHHHH\n" }));
  await cell(page, 0, 0).focus();
  for (const key of ["ArrowRight", "ArrowDown", "2"]) await page.keyboard.press(key);
  // Two mines among the eight neighbours, and the others among the seven cells beyond.
  await expectCell(page, 0, 0, "25.00% risk");
  await expectCell(page, 3, 3, "14.29% risk");
  await page.getByLabel("Total of mines").fill("5");
  await expectCell(page, 3, 3, "42.86% risk");
  await page.getByRole("radio", { name: "0" }).check();
  await cell(page, 0, 0).click();
  await expectCell(page, 0, 1, "safe");
  await expectCell(page, 2, 2, "40.00% risk");
  await button(page, "Undo").click();
  await expectCell(page, 0, 0, "25.00% risk");
});

test("conflicting clues are marked", async ({ page }) => {
  await page.goto(linkTo("position", { position: "6x2x3\n12HHH1\nHHHHHH\n" }));
  await cell(page, 0, 0).press("0");
  await cell(page, 1, 0).press("3");
  await expectCell(page, 0, 0, "shows 0, in conflict");
  await expectCell(page, 1, 0, "shows 3, in conflict");
  await expect(page.locator(".conflict")).toHaveCount(2);
  await expect(page.locator(".board .risk")).toHaveCount(0);
});

test("a position is pasted, saved and restored by a link", async ({ page }) => {
  await page.goto("#position");
  await button(page, "Paste").click();
  await page.getByRole("textbox", { name: "Position" }).fill("1 1 2 1 1\nh h h h h");
  await expect(page.getByRole("alert")).toContainText(
    "total of mines of this 5x2 board is missing",
  );
  await page.getByLabel("if the text has none").fill("2");
  await button(page, "Use it").click();
  await expectCell(page, 1, 1, "a mine");
  expect(await downloaded(page, "Save")).toBe(ONE_TWO_ONE);
  const other = await sharedCopy(page);
  await expectCell(other, 2, 1, "safe");
  await expectCell(other, 3, 1, "a mine");
  await other.close();
});

test("a position's file opens however it was saved", async ({ page }) => {
  await page.goto("#position");
  for (const saved of savedForms(ONE_TWO_ONE)) {
    await button(page, "Clear").click();
    await openFile(page, "saved.mine", saved);
    await expectCell(page, 1, 1, "a mine");
  }
  await openFile(page, "wide.mine", Buffer.from(`101x1x1\n${"H".repeat(101)}\n`));
  await expect(page.locator(".banner.error")).toContainText("up to 100x100");
});

const opened = (page: Page) => page.locator(".board .opened");
const INTERMEDIATE = { board: "16x16x40", rule: "opening", seed: 3 };

/** The number of opened cells, once the board is up to date. */
async function settled(page: Page): Promise<number> {
  await expect(opened(page).first()).toBeVisible();
  await expect(page.getByRole("grid")).toHaveAttribute("aria-busy", "false");
  return opened(page).count();
}

test("Undo takes back one of the watched player's moves", async ({ page }) => {
  await page.goto(linkTo("mines", INTERMEDIATE));
  await cell(page, 7, 7).click();
  const dug = await settled(page);
  await button(page, "Watch").click();
  await expect.poll(() => opened(page).count()).toBeGreaterThan(dug);
  await button(page, "Pause").click();
  const watched = await settled(page);
  await button(page, "Undo").click();
  await expect.poll(() => opened(page).count()).toBeLessThan(watched);
  expect(await settled(page)).toBeGreaterThanOrEqual(dug);
});

test("the Mines field leaves the game alone, and Ctrl-Z undoes a move", async ({ page }) => {
  await page.goto(linkTo("mines", { ...INTERMEDIATE, clicks: [119] }));
  const before = await settled(page);
  await page.getByLabel("Mines", { exact: true }).fill("30");
  await page.locator(".board .safe").first().click();
  await expect.poll(() => opened(page).count()).toBeGreaterThan(before);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(opened(page)).toHaveCount(before);
  await expect(page.getByLabel("Mines", { exact: true })).toHaveValue("30");
});

test("a second press on the last Play it leaves the win on show", async ({ page }) => {
  await page.goto(linkTo("mines", { board: "4x4x0", rule: "safe", seed: 1 }));
  await button(page, "Hint").click();
  const box = (await button(page, "Play it").boundingBox())!;
  for (let press = 0; press < 2; press++) {
    await page.mouse.click(box.x + 9, box.y + 9);
    await expect(status(page)).toContainText("Won");
  }
  expect(await settled(page)).toBe(16);
  await expect(page.locator(".field-card")).toHaveCSS("border-top-color", "rgb(15, 118, 110)");
});

test("watching ends with the game that was watched", async ({ page }) => {
  await page.goto(linkTo("mines", INTERMEDIATE));
  const next = [() => button(page, "New game").click(), () => page.goto(linkTo("mines", BEGINNER))];
  for (const start of next) {
    await button(page, "Watch").click();
    await expect(button(page, "Pause")).toBeVisible();
    await start();
    await expect(button(page, "Watch")).toBeEnabled();
    await expect(status(page)).toContainText("Dig anywhere");
  }
});

test("a refused first click does not jam the game", async ({ page }) => {
  await page.goto(linkTo("mines", { ...BEGINNER, board: "9x9x73" }));
  await cell(page, 4, 4).click();
  await expect(page.getByRole("alert")).toBeVisible();
  await cell(page, 0, 0).click();
  await expectCell(page, 0, 0, "shows 0");
});

test("an edited position comes back after a file", async ({ page }) => {
  await page.goto(linkTo("position", { position: "3x1x1\nHHH\n" }));
  await cell(page, 0, 0).press("1");
  await openFile(page, "other.mine", Buffer.from(ONE_TWO_ONE));
  await expectCell(page, 2, 0, "shows 2");
  await button(page, "Bring it back").click();
  await expectCell(page, 1, 0, "a mine");
});

test("a pasted text's own total counts", async ({ page }) => {
  await page.goto("#position");
  await button(page, "Paste").click();
  await page.getByLabel("if the text has none").fill("3");
  await page.getByRole("textbox", { name: "Position" }).fill("4x1x1\nHHHH");
  await button(page, "Use it").click();
  await expectCell(page, 0, 0, "25.00% risk");
});

test("typing moves on, and a quick drag skips no cell @main", async ({ page }) => {
  await page.goto(linkTo("position", { position: "5x2x2\nHHHHH\nHHHHH\n" }));
  await cell(page, 0, 0).focus();
  await page.keyboard.type("11211");
  await expectCell(page, 3, 1, "a mine");
  await page.getByRole("radio", { name: "0" }).check();
  await cell(page, 0, 1).dragTo(cell(page, 4, 1));
  await expect(opened(page)).toHaveText(["1", "1", "2", "1", "1", "", "", "", "", ""]);
});
