import { readState } from './state';

test.each(['{}', '{ "total": 168.00,\n"lines": [{"n": 9007199254740993}] }', '{"data":"}\\"]\\\\"}'])(
  'a state keeps its data as written: %s',
  (data) => {
    const page = `{"data":[{"subject":"\\"data\\":{[","data":${data}}],"next_cursor":null}`;

    expect(readState(page)).toEqual({ subject: '"data":{[', data, hasNamesakes: false });
  },
);

test.each(['[{"data":{}},{"data":{}}],"next_cursor":null', '[{"data":{}}],"next_cursor":"more"'])(
  'a second document shows in the page or, if the first fills that, by its cursor: %s',
  (rest) => expect(readState(`{"data":${rest}}`)).toMatchObject({ hasNamesakes: true }),
);

test('an empty page has no state', () => expect(readState('{"data":[],"next_cursor":null}')).toBeNull());
