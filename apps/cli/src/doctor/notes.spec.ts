import { nodeNotes } from './notes';

it.each([
  ['20.19.0', ['old_node']],
  ['22.13.0', ['old_node']],
  ['24.11.0', []],
  ['100.0.0', []],
])('Node %s gets the notes %j', (version, codes) => {
  expect(nodeNotes(version).map(({ code }) => code)).toEqual(codes);
});
