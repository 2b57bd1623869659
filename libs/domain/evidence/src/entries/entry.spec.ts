import { FACTS } from '../../test/memory-log';
import { hashLeaf } from '../log/hashes';
import { encodeEntry, hashEntry } from './entry';

// Logs hold the hashes of these bytes. If one of these tests fails, mend the code: every old receipt would fail with it.

const HEAD =
  '{"version":1,"delivery_id":"dlv_0199d8a1b2c37000800000000000000a","number":2,' +
  '"event_id":"evt_0199d8a1b2c37000800000000000000b","type":"invoice.rejected","subject":"Año-1001",' +
  '"endpoint_id":"ep_0199d8a1b2c37000800000000000000c","started_at":"2026-10-12T16:15:04.250Z","duration_ms":34,';

it('writes an attempt', () => {
  expect(encodeEntry({ ...FACTS, bodySha256: Buffer.alloc(32, 0xab) }).toString()).toBe(
    `${HEAD}"url":"https://erp.example/hooks","remote_address":"203.0.113.7","body_sha256":"${'ab'.repeat(32)}",` +
      '"profile":"standard","signature":"v1,c2lnbmVk","succeeded":true,"status_code":200,"error":null,' +
      '"response_headers":{"location":"/next","x-request-id":"r1"},"response_excerpt":"recibido\\n"}',
  );
});

it("writes an earlier release's attempt that got no answer", () => {
  const unknown = { url: null, remoteAddress: null, bodySha256: null, responseHeaders: null };
  const unanswered = {
    succeeded: false,
    statusCode: null,
    error: 'timeout',
    responseExcerpt: Buffer.alloc(0),
  };

  expect(encodeEntry({ ...FACTS, ...unknown, ...unanswered }).toString()).toBe(
    `${HEAD}"url":null,"remote_address":null,"body_sha256":null,"profile":"standard","signature":"v1,c2lnbmVk",` +
      '"succeeded":false,"status_code":null,"error":"timeout","response_headers":null,"response_excerpt":null}',
  );
});

it.each([
  ['a character that the limit cut', '6f6bc3', '"ok"'],
  ['Latin-1', '5065f161', '"Pe\uFFFDa"'],
  ['a byte-order mark', 'efbbbf6f6b', '"ok"'],
  ['controls, quotes and separators', '001b225c2f7fe280a8', '"\\u0000\\u001b\\"\\\\/\x7f\u2028"'],
])('writes an answer with %s', (_, hex, json) => {
  const entry = encodeEntry({ ...FACTS, responseExcerpt: Buffer.from(hex, 'hex') }).toString();
  expect(entry.split('"response_excerpt":')[1]).toBe(`${json}}`);
});

it.each(['Año-1001', '🧾', 'half \ud83e'])(
  'hashes the very bytes that it writes, for the subject %j',
  (subject) => {
    const facts = { ...FACTS, subject };

    expect(hashEntry(facts)).toEqual(hashLeaf(encodeEntry(facts)));
  },
);
