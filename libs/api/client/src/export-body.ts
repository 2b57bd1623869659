import type { IncomingMessage } from 'node:http';

const LINE_FEED = 0x0a;

/** Whether an answer is a file to save. A proxy's sign-in page also has the status 200, but is no attachment. */
export function isExport({ statusCode, headers }: IncomingMessage): boolean {
  return statusCode === 200 && Boolean(headers['content-disposition']?.startsWith('attachment'));
}

/**
 * Yields an export's bytes, and throws unless they are whole. The time limit is for each wait on Aviso, so neither a
 * large export nor a slow caller reaches it.
 */
export async function* readExport(
  response: IncomingMessage,
  timeoutMs: number,
): AsyncGenerator<Buffer, void> {
  const startWaiting = (): NodeJS.Timeout =>
    setTimeout(() => response.destroy(new Error(`nothing came for ${timeoutMs / 1000}s`)), timeoutMs);
  let lastByte: number | undefined = LINE_FEED;
  let deadline = startWaiting();
  try {
    for await (const bytes of response as AsyncIterable<Buffer>) {
      clearTimeout(deadline);
      lastByte = bytes.at(-1);
      yield bytes;
      deadline = startWaiting();
    }
  } finally {
    clearTimeout(deadline);
  }
  // A proxy may end a broken answer as if it were whole. Aviso never pauses at the end of a row, so that shows here.
  if (lastByte !== LINE_FEED) throw new Error('it ends in the middle of a row');
}
