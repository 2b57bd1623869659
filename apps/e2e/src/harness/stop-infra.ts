/** Jest's global teardown: stops the servers that the set-up started, if it started any. */
export default async function stopInfra() {
  await globalThis.stopTestInfra?.();
}
