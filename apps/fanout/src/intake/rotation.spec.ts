import fc from 'fast-check';
import { Rotation } from './rotation';

function rotationOf(...works) {
  const rotation = new Rotation(10);
  for (const [name, weight, feed = name[0]] of works) rotation.add({ name, tenantId: name[0], weight, feed });
  return rotation;
}
const names = (works) => works.map(({ name }) => name);

test('a tenant that comes after a flood is in the next transaction', () => {
  const rotation = rotationOf(['a1', 4], ['a2', 4], ['a3', 4], ['b1', 1]);
  expect(names(rotation.take('shared'))).toEqual(['a1', 'b1', 'a2']);
});

test('a tenant has one transaction out at a time', () => {
  const rotation = rotationOf(['a1', 8], ['a2', 8]);
  rotation.take('shared');
  expect(rotation.take('shared')).toEqual([]);
  rotation.release('a', { isBlocked: false });
  expect(names(rotation.take('shared'))).toEqual(['a2']);
});

test('work that is too heavy to share a transaction goes apart', () => {
  const rotation = rotationOf(['a1', 11], ['b1', 1]);
  expect(names(rotation.take('shared'))).toEqual(['b1']);
  expect(names(rotation.take('apart'))).toEqual(['a1']);
});

test('a tenant that met a lock goes apart until a transaction succeeds', () => {
  const rotation = rotationOf(['a1', 8], ['a2', 8]);
  rotation.putBack(rotation.take('shared'));
  rotation.release('a', { isBlocked: true });
  expect(rotation.take('shared')).toEqual([]);
  expect(names(rotation.take('apart'))).toEqual(['a1']);
  rotation.release('a', { isBlocked: false });
  expect(names(rotation.take('shared'))).toEqual(['a2']);
});

test("once a partner's feed is locked, its taxpayers go apart one at a time, until one of them succeeds", () => {
  const rotation = new Rotation(10);
  const add = (name, feed = name) => rotation.add({ name, tenantId: name, weight: 1, feed });
  add('a', 'firm');
  rotation.putBack(rotation.take('shared'));
  rotation.release('a', { isBlocked: true });
  add('b', 'firm');
  add('c', 'another');
  add('d');

  expect(names(rotation.take('shared'))).toEqual(['c', 'd']);
  expect(names(rotation.take('apart'))).toEqual(['a']);
  expect(rotation.take('apart')).toEqual([]);
  rotation.release('a', { isBlocked: false });
  expect(names(rotation.take('shared'))).toEqual(['b']);
});

test("a heavy taxpayer takes turns with its partner's others, so the shared track never waits for their feed", () => {
  const rotation = rotationOf(['a1', 11, 'firm'], ['a2', 11, 'firm'], ['b1', 1, 'firm'], ['c1', 1]);
  const both = () => [names(rotation.take('shared')), names(rotation.take('apart'))];
  const finish = (...tenantIds) => tenantIds.forEach((id) => rotation.release(id, { isBlocked: false }));
  expect(both()).toEqual([['c1'], ['a1']]);
  finish('c');
  expect(both()).toEqual([[], []]);

  // The shared track may be occupied when the feed comes free, and the light taxpayer keeps its turn.
  finish('a');
  expect(rotation.take('apart')).toEqual([]);
  expect(both()).toEqual([['b1'], []]);
  rotation.add({ name: 'b2', tenantId: 'b', weight: 1, feed: 'firm' });
  finish('b');
  expect(both()).toEqual([[], ['a2']]);
});

test("all work is stored once and in its tenant's order, whichever transactions meet a lock", () => {
  const work = fc.record({
    tenantId: fc.constantFrom('a', 'b', 'c'),
    weight: fc.integer({ min: 1, max: 14 }),
    feed: fc.constantFrom('own', 'firm', 'another'),
  });
  const byTenant = (works) => works.toSorted((one, other) => one.tenantId.localeCompare(other.tenantId));
  fc.assert(
    fc.property(fc.array(work, { maxLength: 30 }), fc.array(fc.boolean()), (generated, locks) => {
      const works = generated.map((each, place) => ({ ...each, place }));
      const rotation = new Rotation(10);
      for (const each of works) rotation.add(each);
      const stored = [];
      for (let turn = 0; turn < 2 * (works.length + locks.length); turn++) {
        const taken = rotation.take(turn % 2 ? 'apart' : 'shared');
        const isBlocked = locks[turn] ?? false;
        if (isBlocked) rotation.putBack(taken);
        else stored.push(...taken);
        for (const { tenantId } of taken) rotation.release(tenantId, { isBlocked });
      }
      expect(byTenant(stored)).toEqual(byTenant(works));
    }),
    { seed: 1 },
  );
});
