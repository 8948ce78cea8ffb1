// What the tests share. Every test also fails on a script error or a request to another host.

import { readFile } from "node:fs/promises";
import { test as base, expect, type Page } from "@playwright/test";
import { linkTo } from "../src/saving/link";

export { expect, linkTo };

export const test = base.extend({
  page: async ({ page, baseURL, browserName }, run) => {
    if (browserName === "firefox") {
      // Its driver waits for ever when only the hash changes.
      const goto = page.goto.bind(page);
      page.goto = async (url) => {
        if (!url.startsWith("#") || page.url() === "about:blank") return goto(url);
        await page.evaluate((hash) => void (location.hash = hash), url);
        return null;
      };
    }
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => {
      if (!request.url().startsWith(baseURL ?? "")) faults.push(`asked for ${request.url()}`);
    });
    await run(page);
    expect(faults).toEqual([]);
  },
});

export const editor = (page: Page) => page.getByRole("textbox", { name: "Model", exact: true });
export const answers = (page: Page) => page.getByRole("region", { name: "Answers" });
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

export const cell = (page: Page, x: number, y: number) =>
  page.locator(`[role=gridcell][aria-label^="${x},${y}:"]`);

/** The row of a value in the answers. */
export const row = (page: Page, value: string) =>
  answers(page)
    .getByRole("row")
    .filter({ has: page.getByRole("rowheader", { name: value, exact: true }) });

export async function openModel(page: Page, text: string, method: object = {}, name = "model") {
  await page.goto(linkTo("models", { designs: [{ name, text }], ...method }));
}

export async function typeModel(page: Page, text: string) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export async function openExample(page: Page, name: string) {
  await button(page, "Examples").click();
  await page.getByLabel("Search the examples").fill(name);
  await page.getByRole("button", { name }).first().click();
}

export async function downloaded(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFile(await download.path(), "utf8");
}

export async function openFile(page: Page, name: string, buffer: Buffer) {
  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer });
}

/** Shares the view, and opens the link in a browser profile that has no draft. */
export async function sharedCopy(page: Page): Promise<Page> {
  await button(page, "Share").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  const other = await page.context().browser()!.newPage();
  await other.goto(link);
  return other;
}

/** One text as people's editors save it. */
export function savedForms(text: string): Buffer[] {
  const windows = text.replaceAll("\n", "\r\n");
  return [
    Buffer.from(`\uFEFF${windows}`),
    Buffer.from(`\uFEFF${windows}`, "utf16le"),
    Buffer.from(`\n${text.trimEnd()}`),
  ];
}
