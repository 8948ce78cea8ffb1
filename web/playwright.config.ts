import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const port = Number(process.env.PORT ?? 4177);
// From a sub-path, to show that dist/ does not depend on its address.
const baseURL = `http://127.0.0.1:${port}/any/path/`;

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  projects: [
    { name: "tests", testMatch: "*.spec.ts" },
    {
      // The installed Firefox, driven over WebDriver BiDi.
      name: "firefox",
      testMatch: "*.spec.ts",
      grep: /@main/,
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: { executablePath: process.env.FIREFOX },
      },
    },
    { name: "screenshots", testMatch: "screenshots.ts" },
    { name: "speed", testMatch: "speed.ts" },
  ],
  use: {
    baseURL,
    // Otherwise every test would fetch the whole site.
    serviceWorkers: "block",
    launchOptions: {
      executablePath:
        process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
  webServer: {
    command: `vite preview --port ${port} --strictPort --base /any/path/`,
    url: baseURL,
  },
});
