import { readState } from './state';

test.each(['{}', '{ "total": 168.00,\n"lines": [{"n": 9007199254740993}] }', '{"data":"}\\"]\\\\"}'])(
  'a state keeps its data as written: %s',
  (data) => {
    const page = `{"data":[{"subject":"\\"data\\":{[","data":${data}}],"next_cursor":null}`;

    expect(readState(page)).toEqual({ subject: '"data":{[', data });
  },
);

test('an empty page has no state', () => expect(readState('{"data":[],"next_cursor":null}')).toBeNull());
