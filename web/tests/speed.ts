// Measures the time from asking for the page to its first answer, with nothing cached.

import { test } from "@playwright/test";

const LOADS = 5;

test("time to the first answer", async ({ browser, baseURL }) => {
  const times: number[] = [];
  for (let load = 0; load < LOADS; load++) {
    const page = await browser.newPage();
    await page.goto(baseURL ?? "", { waitUntil: "commit" });
    const time = await page.waitForFunction(
      () => document.body?.innerText.includes("83/126") && performance.now(),
    );
    times.push(Math.round(Number(await time.jsonValue())));
    await page.close();
  }
  console.log(`${times.join(", ")} ms`);
});
