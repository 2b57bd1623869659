import { writeJson } from '@aviso/raw-json';
import { ADMIN, invalid, useSubscriptions } from '../../test/use-subscriptions';
import { readChange } from './revise';

const service = useSubscriptions();

const putText = async (type, text) =>
  writeJson(await service.catalogue.put(ADMIN, type, readChange(Buffer.from(text))));
const put = async (type, body) => JSON.parse(await putText(type, JSON.stringify(body)));

test('a type is changed field by field, under its name in any letter case', async () => {
  await put('Payment.Made', { description: 'Paid', sample: { z: 1, a: '\0' } });

  expect(await put('payment.made', { description_es: 'Pagado' })).toMatchObject({
    type: 'Payment.Made',
    description: 'Paid',
    description_es: 'Pagado',
    sample: { a: '\0' },
  });
});

test("the operator's types and shipped ones can be removed, and a shipped one comes back as it was", async () => {
  await put('order.lost', {});

  for (const type of ['order.lost', 'invoice.created']) {
    await service.catalogue.delete(ADMIN, type);
    await expect(service.catalogue.delete(ADMIN, type)).rejects.toMatchObject({ kind: 'not_found' });
  }

  const { data } = await service.catalogue.page({ limit: '250' });
  expect(data.map(({ type }) => type).join()).not.toMatch(/order.lost|invoice.created/);
  expect(await put('invoice.created', {})).toMatchObject({ catalogue: 'bilteo' });
});

test('a stored sample is dropped when a new schema does not fit it', async () => {
  await put('order.placed', { sample: { total: 1 } });

  expect(await put('order.placed', { schema: { required: ['id'] } })).toMatchObject({ sample: null });
});

test('a sample and a schema keep their digits, through a change of another field too', async () => {
  const documents = '"schema":{"maximum":9223372036854775807},"sample":{"a b":168.00,"2":9007199254740993}';
  await putText('order.paid', `{\r\n\t${documents.replaceAll(':', ' :\n ')}}`);

  expect(await putText('order.paid', '{"description": "Paid"}')).toContain(documents);
  expect(writeJson(await service.catalogue.get('order.paid'))).toContain(documents);
  expect(writeJson(await service.catalogue.page({ limit: '250' }))).toContain(documents);
});

test('changes of one type that come at once all hold', async () => {
  const changes = [{ description: 'Sent' }, { description_es: 'Enviado' }, { sample: { id: 1 } }];
  await Promise.all(changes.map((change) => put('order.sent', change)));

  expect(await put('order.sent', {})).toMatchObject(Object.assign({}, ...changes));
});

test.each([
  ['a.*', {}, 'type'],
  ['a.b', { binding: true }, 'binding'],
  ['a.b', { schema: { type: 'text' } }, 'schema.type'],
  ['a.b', { schema: { $ref: '#' } }, 'schema'],
  ['a.b', { schema: { properties: { a: { not: { $ref: '#/properties/a' } } } }, sample: { a: 1 } }, 'schema'],
  ['a.b', { schema: { type: 'object', required: ['id'] }, sample: {} }, 'sample.id'],
  ['a.b', { schema: { title: 'x'.repeat(1024 * 1024) } }, 'schema'],
  ['a.b', { sample: { text: 'x'.repeat(70_000) } }, 'sample'],
])('a bad definition is refused (%#)', async (type, body, field) => {
  await expect(put(type, body)).rejects.toMatchObject(invalid(field));
});
