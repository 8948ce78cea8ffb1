import { readdirSync, readFileSync } from "node:fs";
import { answers, button, expect, row, test } from "./page";

const chapters = readdirSync("../docs").flatMap((file) => /(.*)\.md$/.exec(file)?.[1] ?? []);

test("every chapter is there, with working links and a button for each model", async ({ page }) => {
  const [targets, links] = [new Set<string>(), new Set<string>()];
  for (const chapter of chapters) {
    const text = readFileSync(`../docs/${chapter}.md`, "utf8");
    await page.goto(`#manual/${chapter}`);
    await expect(page.locator("article h2")).toHaveText(
      /^# (.*)/.exec(text)![1]!.replaceAll("`", ""),
    );
    await expect(page.locator("figure.odds a")).toHaveCount(text.split("\n```odds\n").length - 1);
    const all = (selector: string, name: string) =>
      page
        .locator(selector)
        .evaluateAll((found, name) => found.map((one) => one.getAttribute(name)!), name);
    targets.add(`#manual/${chapter}`);
    for (const id of await all("article section", "id"))
      targets.add(id.replace("manual-", `#manual/${chapter}/`));
    for (const href of await all("article a[href^='#manual']", "href")) links.add(href);
    await expect(page.locator("article img:not([src])")).toHaveCount(0);
  }
  expect(links.size).toBeGreaterThan(5);
  expect([...links].filter((link) => !targets.has(link))).toEqual([]);
});

test("a search finds a section, whose model opens in one click @main", async ({ page }) => {
  await page.goto("#manual/limits");
  await page.getByLabel("Search the manual").fill("one rol");
  await page.getByRole("link", { name: "› One roll" }).click();
  await page.getByRole("link", { name: "Open 2d6, d12 in the playground" }).click();
  await expect(row(page, "≥ 7").locator(".full")).toHaveText(["7/12", "1/2"]);
  await page.goBack();
  await page.locator("figure.odds a").first().click();
  await expect(answers(page)).toContainText("Worked out in");
});

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("after one visit, every view works offline", async ({ page, context }) => {
    await page.goto("");
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await (await context.newCDPSession(page)).send("Network.clearBrowserCache");
    await context.setOffline(true);
    await page.reload();
    await expect(row(page, "princess")).toContainText("83/126");
    await page.getByRole("link", { name: "Minesweeper" }).click();
    await button(page, "Hint").click();
    await expect(page.locator(".advised")).toBeVisible();
    await page.getByRole("link", { name: "Manual" }).click();
    await expect(page.locator("article h2")).toContainText("Installing");
  });
});
