import { expect, linkTo, test } from "./page";

test("the paths join, and the chance follows the sliders @main", async ({ page }) => {
  // From die 1 the path is 1, 3, 6, 10; from die 2 it is 2, 7, 8, 9; from die 4 it is 4, 5, 6, 10.
  const row = [2, 5, 3, 1, 1, 4, 1, 1, 6, 6];
  await page.goto(linkTo("kruskal", { row, within: 5, sides: 6, starts: [0, 1] }));
  await expect(page.getByRole("status")).toContainText("never join");
  await page.getByRole("radio", { name: "Place B" }).check();
  await page.getByRole("button", { name: "Die 4 " }).click();
  await expect(page.getByRole("status")).toContainText("join on die 6");
  await expect(page.locator(".visited-AB")).toHaveCount(2);

  await page.getByLabel("Dice in the row").fill("50");
  await expect(page.locator(".headline")).toContainText("99.15%");
  await page.getByRole("button", { name: "fraction of" }).click();
  const [above, below] = (await page.locator(".unfolded").innerText()).split("/").map(Number);
  expect(above! / below!).toBeCloseTo(0.991540441334, 11);
  await page.getByLabel("Start within").fill("1");
  await expect(page.locator(".headline b")).toHaveText("100%");
  await expect(page.getByRole("main")).not.toContainText("nearly always");
});
