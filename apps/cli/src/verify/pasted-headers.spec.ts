import { findHeaders } from './pasted-headers';

const SIGNATURE = 'v1,ab/c+d= v1,ef=';
const FIRMA = 't=1,v1=ab';

it.each([
  ['a raw request', `POST /x-firma HTTP/1.1\r\nWebhook-Signature: ${SIGNATURE}\r\nX-Firma:${FIRMA}\r\n`],
  ['curl -v', `> webhook-signature: ${SIGNATURE}\n> X-Firma: ${FIRMA}`],
  ["curl's arguments", `-H 'webhook-signature: ${SIGNATURE}' \\\n -H "X-Firma: ${FIRMA}"`],
  ['one line', `webhook-signature: ${SIGNATURE}, x-firma: ${FIRMA}`],
  ['JSON from PHP', `{"webhook-signature":["${SIGNATURE.replace('/', '\\/')}"],"x-firma":"${FIRMA}"}`],
  [
    'JSON inside a log line',
    JSON.stringify(JSON.stringify({ 'webhook-signature': SIGNATURE, 'x-firma': FIRMA })),
  ],
  ['Node', `{\n  'webhook-signature': '${SIGNATURE}',\n  'x-firma': '${FIRMA}'\n}`],
  ['Python', `[(b'webhook-signature', b'${SIGNATURE}'), (b'x-firma', b'${FIRMA}')]`],
  ['PHP', `[HTTP_WEBHOOK_SIGNATURE] => ${SIGNATURE}\n[HTTP_X_FIRMA] => ${FIRMA}`],
  ['Go', `map[Webhook-Signature:[${SIGNATURE}] X-Firma:[${FIRMA}]]`],
  ['an inspector', `webhook-signature\n${SIGNATURE}\nx-firma\t${FIRMA}`],
])('reads %s', (_, pasted) => {
  expect(findHeaders(pasted, ['webhook-signature', 'X-Firma', 'signature'])).toEqual({
    'webhook-signature': SIGNATURE,
    'X-Firma': FIRMA,
  });
});
