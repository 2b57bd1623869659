import { Budget } from './budget';

let budget;
beforeEach(() => (budget = new Budget({ slots: 100, bytes: 1000 })));

const rooms = (of) => ['quick', 'new', 'slow'].map((pace) => budget.room(pace, of));

it('offers quick lanes all of it, new ones four fifths and slow ones seven tenths', () => {
  expect(rooms('slots')).toEqual([100, 80, 70]);
  expect(rooms('bytes')).toEqual([1000, 800, 700]);
});

it('has room for newcomers when slow lanes hold all that they may', () => {
  budget.take('slow', { slots: 70, bytes: 700 });

  expect(rooms('slots')).toEqual([30, 10, 0]);
  expect(rooms('bytes')).toEqual([300, 100, 0]);
});

it('keeps a fifth for quick lanes from new and slow ones together', () => {
  budget.take('slow', { slots: 50, bytes: 0 });
  budget.take('new', { slots: 30, bytes: 0 });

  expect(budget.room('new', 'slots')).toBe(0);
  expect(budget.room('quick', 'slots')).toBe(20);
});

it('counts what quick lanes hold against the whole, and not against the shares', () => {
  budget.take('quick', { slots: 25, bytes: 950 });

  expect(rooms('slots')).toEqual([75, 75, 70]);
  expect(rooms('bytes')).toEqual([50, 50, 50]);
});

it.each(['quick', 'new', 'slow'])('is whole again when a %s lane gives its load back', (pace) => {
  const load = { slots: 7, bytes: 90 };
  budget.take(pace, load);
  expect(budget.inUse).toEqual(load);

  budget.take(pace, load, -1);

  expect([rooms('slots'), rooms('bytes')]).toEqual([
    [100, 80, 70],
    [1000, 800, 700],
  ]);
});
