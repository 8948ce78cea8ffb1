import type { Page } from "@playwright/test";
import { answers, button, cell, expect, linkTo, test } from "./page";

const model = (text: string) => linkTo("models", { designs: [{ text }] });
const reply = (page: Page) => page.getByLabel("Reply");

test("a question is answered, and the evidence is shown", async ({ page }) => {
  await page.goto(model("let x = d6; observe x > 2; x"));
  await expect(answers(page)).toContainText("The evidence has chance 66.67% (2/3)");
  await page.getByText("Ask a question").click();
  await page.getByLabel("Question", { exact: true }).fill("chance(result > 5)");
  await button(page, "Ask").click();
  await expect(reply(page)).toContainText("1/4");
});

test("a param's value is found", async ({ page }) => {
  await page.goto(model("param hp = 1; 3d6 >= hp"));
  await button(page, "Find…").click();
  await button(page, "Search").click();
  await button(page, "Use it").click();
  await expect(page.getByLabel("hp", { exact: true })).toHaveValue("11");
});

test("a model that takes long shows an estimate meanwhile", async ({ page }) => {
  await page.goto(model("let x = 0; for _ in 1..40 { x = (7 * x + d6) % 100000007 }; x % 2 == 0"));
  await expect(answers(page)).toContainText("A quick estimate");
});

test("a replay is reviewed and stepped through", async ({ page }) => {
  const text = "Width: 3\nHeight: 1\nMines: 1\nBoard:\n*00\nEvents:\n0.0 lc (40 8)\n0.1 lr (40 8)";
  await page.goto("#replays");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "game.rawvf", mimeType: "text/plain", buffer: Buffer.from(text) });
  await expect(page.getByRole("heading", { name: "Won." })).toBeVisible();
  await button(page, "Forward").click();
  await expect(cell(page, 1, 0)).toHaveAttribute("aria-label", /shows 1/);
});

test("a game without guesses is won by proofs, and is then reviewed", async ({ page }) => {
  await page.goto(
    linkTo("mines", { board: "9x9x20", rule: "opening", seed: 3, no_guess: true, clicks: [40] }),
  );
  await expect(page.locator(".board .opened").first()).toBeVisible();
  await button(page, "Watch").click();
  await button(page, "Review").click();
  await expect(page.getByRole("heading", { name: "Won." })).toBeVisible();
  await expect(button(page, "Next guess")).toBeDisabled();
});

test("a screenshot is read, and a tap corrects a cell", async ({ page }) => {
  await page.goto("#position");
  const picture = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 330, height: 330 });
    const pen = Object.assign(canvas.getContext("2d")!, {
      font: "bold 21px sans-serif",
      textAlign: "center",
      fillStyle: "white",
    });
    pen.fillRect(0, 0, 330, 330);
    const rows = ["001HHHHHH", "001H2HHHH", "11212HHHH", "2H2H1HHHH"];
    for (let at = 0; at < 81; at++) {
      const [x, y] = [at % 9, Math.floor(at / 9)];
      const symbol = rows[y]?.[x] ?? "H";
      pen.fillStyle = symbol === "H" ? "#8fa3b8" : "#dcdcdc";
      pen.fillRect(30 * x + 31, 30 * y + 31, 28, 28);
      pen.fillStyle = symbol === "1" ? "blue" : "green";
      if ("12".includes(symbol)) pen.fillText(symbol, 30 * x + 45, 30 * y + 53);
    }
    return canvas.toDataURL().split(",")[1]!;
  });
  await page
    .locator("input[type=file]")
    .last()
    .setInputFiles({
      name: "shot.png",
      mimeType: "image/png",
      buffer: Buffer.from(picture, "base64"),
    });
  await expect(page.locator(".screenshot .cell").nth(12)).toHaveText("93%");
  await page.locator(".screenshot .cell").nth(80).click();
  await expect(cell(page, 8, 8)).toHaveAttribute("aria-label", /shows 1/);
});
