import { call, type Params, type Schemas, withParams } from '../api/client';

export type ReceiptPage = Schemas['ReceiptPage'];

/** Every page of receipts. One can be empty and still have another after it. */
export async function* readReceiptPages(params: Params): AsyncGenerator<ReceiptPage> {
  for (let cursor: string | null = ''; cursor !== null;) {
    const page: ReceiptPage = await call('GET', withParams('/v1/evidence/receipts', { ...params, cursor }));
    yield page;
    cursor = page.next_cursor;
  }
}
