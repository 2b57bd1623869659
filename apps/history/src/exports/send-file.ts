import type { ServerResponse } from 'node:http';
import { asRefusal, sendProblem } from '@aviso/rest';
import { Logger } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

/** It is long because a proxy's buffers can keep a slow but steady reader busy for minutes. */
const STALLED_READER_MS = 300_000;

export interface StreamedFile {
  readonly name: string;
  readonly mediaType: string;
  /** There is at least one. The next is asked for only when the client has taken the one before. */
  readonly chunks: AsyncIterable<string>;
}

/**
 * Answers with a file of unknown length, and never rejects. A failure before the first chunk is answered as a problem.
 * After that the status has gone, so the file gets a note of the cause and the connection is closed without the
 * end that HTTP's chunked encoding demands. Clients and proxies then report an error.
 *
 * @param signal Aborts when the client has gone.
 */
export async function sendFile(
  reply: FastifyReply,
  { name, mediaType, chunks }: StreamedFile,
  signal: AbortSignal,
  stalledMs = STALLED_READER_MS,
): Promise<void> {
  const response = reply.raw;
  try {
    for await (const chunk of chunks) {
      if (!response.headersSent) {
        reply.hijack();
        response.writeHead(200, {
          'content-type': mediaType,
          'content-disposition': `attachment; filename="${name}"`,
          'cache-control': 'no-store',
        });
      }
      if (reply.request.method === 'HEAD') break;
      await write(response, chunk, signal, stalledMs);
      signal.throwIfAborted();
    }
    response.end();
  } catch (error) {
    if (signal.aborted) return;
    if (!response.headersSent) return sendProblem(reply, error);
    const refusal = asRefusal(error);
    new Logger('exports')[refusal ? 'warn' : 'error'](
      refusal ? `An export was cut short: ${refusal.code}` : error,
    );
    await write(response, `INCOMPLETE EXPORT (${refusal?.code ?? 'internal_error'})`, signal, stalledMs);
    response.destroy();
  }
}

/** Resolves once the system has taken the text, or the client has gone. One that takes nothing for long is cut off. */
function write(
  response: ServerResponse,
  text: string,
  signal: AbortSignal,
  stalledMs: number,
): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();
    const stall = setTimeout(() => response.req.socket.destroy(), stalledMs);
    const finish = (): void => {
      clearTimeout(stall);
      signal.removeEventListener('abort', finish);
      resolve();
    };
    signal.addEventListener('abort', finish);
    response.write(text, finish);
  });
}
