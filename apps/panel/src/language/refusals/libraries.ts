/**
 * What Aviso passes on from JSON.parse and from Ajv, which checks an event against its type's schema. These phrases are
 * not in Aviso's source, so `translate.spec.ts` provokes them from the libraries themselves.
 */
export const LIBRARIES = {
  'Unexpected end of JSON input': 'termina antes de tiempo',
  "Unexpected token '<token>', <excerpt> is not valid JSON": 'no se esperaba «<token>» en <excerpt>',
  '<mistake> JSON at position <index> (line <line> column <column>)':
    'hay un error en la línea <line>, columna <column>',
  '<mistake> JSON at position <index>': 'hay un error en el carácter n.º <index>',

  'must be string': 'debe ser un texto',
  'must be number': 'debe ser un número',
  'must be integer': 'debe ser un número entero',
  'must be boolean': 'debe ser true o false',
  'must be object': 'debe ser un objeto',
  'must be array': 'debe ser una lista',
  'must be >= <+limit>': 'debe ser mayor o igual que <limit>',
  'must be <= <+limit>': 'debe ser menor o igual que <limit>',
  'must be > <+limit>': 'debe ser mayor que <limit>',
  'must be < <+limit>': 'debe ser menor que <limit>',
  'must be multiple of <+step>': 'debe ser múltiplo de <step>',
  'must match pattern "<pattern>"': 'debe cumplir el patrón "<pattern>"',
  'must match format "<format>"': 'debe tener el formato "<format>"',
  'must NOT have more than <max> characters': 'debe tener como máximo <max> caracteres',
  'must NOT have fewer than <min> characters': 'debe tener al menos <min> caracteres',
  'must NOT have more than <max> items': 'debe tener como máximo <max> elementos',
  'must NOT have fewer than <min> items': 'debe tener al menos <min> elementos',
  'must NOT have more than <max> properties': 'debe tener como máximo <max> campos',
  'must NOT have fewer than <min> properties': 'debe tener al menos <min> campos',
  'must NOT have duplicate items<which>': 'no puede tener elementos repetidos',
  'must match a schema in anyOf': 'debe cumplir alguna de las alternativas del esquema (anyOf)',
  'must match exactly one schema in oneOf':
    'debe cumplir exactamente una de las alternativas del esquema (oneOf)',
  'must NOT be valid': 'tiene un valor que el esquema excluye',
};
