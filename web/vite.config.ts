import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let dist/ work from any sub-path.
  base: "./",
  build: { target: "es2022", chunkSizeWarningLimit: 600 },
  server: { host: "127.0.0.1", fs: { allow: [".", "../examples"] } },
  preview: { host: "127.0.0.1" },
});
