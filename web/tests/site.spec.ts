import { gzipSync } from "node:zlib";
import { expect, row, test } from "./page";

test("the first answer comes from under 1 MB gzipped", async ({ page }) => {
  for (const [view, answer] of [
    ["models", ".chance"],
    ["position", ".board .risk"],
  ] as const) {
    const bodies: Promise<Buffer>[] = [];
    const tab = await page.context().browser()!.newPage({ serviceWorkers: "block" });
    tab.on("request", (request) => {
      bodies.push(page.request.get(request.url()).then((response) => response.body()));
    });
    await tab.goto(`#${view}`);
    await expect(tab.locator(answer).first()).toBeVisible();
    const sizes = (await Promise.all(bodies)).map((body) => gzipSync(body).length);
    const total = sizes.reduce((sum, size) => sum + size);
    console.log(`${view}: ${total} bytes gzipped, in ${sizes.length} files`);
    expect(total).toBeLessThan(1_000_000);
    await tab.close();
  }
});

// These links are out in the world: add to them, and never change one.
test("links of version 1 still open @main", async ({ page }) => {
  await page.goto(
    "#models/1/eJwVjcEKwjAQRH8lzKmF4EHBQ8EvqUEWs5RAspHuagul_25ynJnHmwORNS2imOYDQoUx4VNrhofxbj3RSsWJe7jrU9aa8yDexft40W8ZxsYpmyVZumKGtOKGEM7g8Uu8NQHZKzOptaXU2A94p7fh_APVbCes",
  );
  await expect(row(page, "≥ 17")).toContainText("1/54");
  await page.goto(
    "#position/1/eJyrVirIL84syczPU7JSMq0wqjCKyTM0NDI0jMnzAIGYPCUdpYKcxMrUIqCCtMTiEqVaAL0REJ4",
  );
  await expect(page.locator(".board .mine")).toHaveCount(2);
  await page.goto(
    "#kruskal/1/eJyrVirKL1eyijbSMdUx1jEEQhMwaaZjFqujVJ5ZkpGZp2RlqqNUnJmSWqxkZQZklSQWlQCZ0QY6xrG1ADbNEg0",
  );
  await expect(page.getByRole("status")).toContainText("join on die 6");
  await page.goto(
    "#mines/1/eJyrVkrKTyxKUbJSsqywrDA0UNJRKirNSQXy8wtS8zLz0oECxampQAWGOkrJOZnJ2cVKVtEmBrE6Smk5iekgTmwtAONfFUY",
  );
  await expect(page.getByRole("status")).toContainText("Your move");
  await expect(page.locator(".board .opened").first()).toBeVisible();
  const shown = await page.locator(".board .opened").allTextContents();
  expect(shown.map((number) => number || "0").join("")).toBe(
    "1001100111111000011000001100000001000000021110000221000210001",
  );
});
