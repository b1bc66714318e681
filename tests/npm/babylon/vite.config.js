export default {
  build: { outDir: "../build/babylon", emptyOutDir: true, sourcemap: true, chunkSizeWarningLimit: 10_000 },
};
