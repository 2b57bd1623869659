/** The browser reads the blob after the click has returned, and gives no sign of when it has finished. */
const KEPT_MS = 60_000;

/** Hands a whole file to the browser's downloads. A plain link cannot do that for the API, since it sends no credential. */
export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
