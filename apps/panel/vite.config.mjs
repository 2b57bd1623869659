export default {
  base: '/panel/',
  logLevel: 'error',
  resolve: { tsconfigPaths: true },
  // The content security policy allows no data: URL.
  build: { outDir: '../../dist/apps/panel', emptyOutDir: true, assetsInlineLimit: 0 },
};
