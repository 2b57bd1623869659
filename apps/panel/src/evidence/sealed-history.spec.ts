import { toSealedHistory } from './sealed-history';

function receipt(delivery_id: string, number: number, fields = {}, checkpoint = 'first') {
  const entry = Buffer.from(JSON.stringify({ delivery_id, number, ...fields })).toString('base64');
  return { entry, index: number, checkpoint };
}

test('attempts are gathered by delivery across pages, with their text whole', () => {
  const history = toSealedHistory([
    { data: [receipt('a', 1, { response_excerpt: 'Inválido: año ✗' })], unsealed: 1, altered: [] },
    { data: [receipt('a', 2), receipt('b', 1, {}, 'latest')], unsealed: 0, altered: [] },
    { data: [], unsealed: 2, altered: [] },
  ]);

  expect(history).toMatchObject({
    deliveries: [
      { delivery_id: 'a', attempts: [{ response_excerpt: 'Inválido: año ✗' }, { number: 2 }] },
      { delivery_id: 'b', attempts: [{ number: 1 }] },
    ],
    unsealed: 3,
    checkpoint: 'latest',
  });
});

test('an entry that was changed is left out, and one whose body alone was changed stays', () => {
  const altered = [
    { delivery_id: 'a', number: 1, problem: 'body' },
    { delivery_id: 'a', number: 2, problem: 'changed' },
  ];
  const history = toSealedHistory([{ data: [receipt('a', 1), receipt('a', 2)], unsealed: 0, altered }]);

  expect(history).toMatchObject({ deliveries: [{ attempts: [{ number: 1 }] }], altered });
});
