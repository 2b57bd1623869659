import '../../test/browser-globals';
import { language } from '../language/language';
import { ApiError } from './client';
import { faultOf } from './faults';

const refusal = new ApiError(422, {
  errors: [
    { field: 'url', message: 'must have a port from 1 to 65535' },
    { field: 'filter', message: 'is refused by a newer release' },
  ],
});

test("in English a fault is in the API's words", () => {
  language.set('en');
  expect(faultOf(refusal, 'url')).toEqual({ text: 'url must have a port from 1 to 65535' });
  expect(faultOf(refusal, 'headers')).toBeUndefined();
});

test('in Spanish it is a sentence without the name in the API, or else a headline before the English', () => {
  language.set('es');
  expect(faultOf(refusal, 'url')).toEqual({ text: 'Debe tener un puerto de 1 a 65535.' });
  expect(faultOf(refusal, 'filter')).toEqual({
    text: 'No se aceptó este valor.',
    english: 'filter is refused by a newer release',
  });
});
