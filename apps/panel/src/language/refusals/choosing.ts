/** Which events an endpoint takes: event types, patterns and filters. */
export const CHOOSING = {
  'must be a list: write <list>': 'debe ser una lista: escribe <list>',
  'must have at most <max> patterns': 'se admiten como máximo <max> patrones',
  'at index <index> <+fault>': 'el patrón n.º <index> <fault>',
  'must be an event type, such as "invoice.issued"': 'debe ser un tipo de evento, como "invoice.issued"',
  'must be one event type, such as "invoice.issued"; "*" is for subscribing':
    'debe ser un solo tipo de evento, como "invoice.issued"; "*" sirve para suscribirse',
  'must be an event type, a prefix such as "invoice.*", or "*"':
    'debe ser un tipo de evento, un prefijo como "invoice.*" o "*"',
  'must be one pattern; write each as its own item: <list>':
    'debe ser un solo patrón; escribe cada uno por separado: <list>',
  'must have "*" only as its whole last segment; <+advice>':
    'solo puede llevar "*" como último segmento completo; <advice>',
  'write "<prefix>.*"': 'escribe "<prefix>.*"',
  'write "*" or one such as "invoice.*"': 'escribe "*" o algo como "invoice.*"',
  'must be <+segments>, but <+cause><?advice>': 'debe constar de <segments>, pero <cause><advice>',
  'dot-separated segments of letters, digits, "_" and "-"':
    'segmentos de letras sin tilde, dígitos, "_" y "-" separados por puntos',
  'has an empty segment': 'tiene un segmento vacío',
  'holds <+character>': 'contiene <character>',
  'a space': 'un espacio',
  '; write "<type><suffix>"': '; escribe "<type><suffix>"',
  '"<pattern>" matches no known event type. Did you mean "<suggestion>"?':
    'Ningún evento conocido coincide con "<pattern>". ¿Quisiste decir "<suggestion>"?',

  'must be an object of paths and values, such as {"emitter_id": ["emi_1", "emi_2"]}':
    'debe ser un objeto de rutas y valores, como {"emitter_id": ["emi_1", "emi_2"]}',
  'must have at most <max> paths': 'debe tener como máximo <max> rutas',
  'must have paths of at most <max> characters': 'cada ruta debe tener como máximo <max> caracteres',
  'must have paths with no NUL or unpaired surrogate':
    'las rutas no pueden contener un carácter nulo (NUL) ni uno incompleto',
  'must have paths such as "mh_response.code", but <path> has an empty segment':
    'las rutas deben ser como "mh_response.code", pero <path> tiene un segmento vacío',
  'must give <+path> <+need>': 'para <path>, <need>',
  'must give "<operator>" <+manner>': 'para "<operator>", <manner>',
  'its "<operator>" <+manner>': 'en "<operator>", <manner>',
  'as a string, such as "1000.00", because a JSON number cannot keep all of its digits':
    'escribe el valor como texto, por ejemplo "1000.00", porque un número JSON no conserva todos sus dígitos',
  'from 1 to <max> values': 'indica de 1 a <max> valores',
  'no "not" inside a "not"': 'no pongas un "not" dentro de otro',
  'true or false for "exists"': 'indica true o false en "exists"',
  'some text for "prefix"': 'indica algún texto en "prefix"',
  'one of <operators>, and not <unknown>; reach nested fields with a path such as "a.b"':
    '<unknown> no es uno de los operadores (<operators>); para un campo anidado usa una ruta como "a.b"',
  'a value, or one of <operators>': 'indica un valor o uno de los operadores (<operators>)',
  'a decimal for "<operator>", such as "1000.00", with no spaces, commas or currency':
    'indica en "<operator>" un decimal como "1000.00", sin espacios, comas ni moneda',
  'an exponent of at most 15 digits for "<operator>"':
    'usa en "<operator>" un exponente de 15 dígitos como máximo',
  'numbers within ±<max>, as larger ones cannot be compared exactly; "gte" and "lte" take any decimal in a string':
    'usa números dentro de ±<max>, porque los mayores no se comparan con exactitud; "gte" y "lte" admiten cualquier decimal como texto',
  'no list inside a list': 'no pongas una lista dentro de otra',
  'strings of at most <max> characters': 'usa textos de <max> caracteres como máximo',
  'strings with no NUL or unpaired surrogate': 'usa textos sin caracteres nulos (NUL) ni incompletos',

  'The filter can never match: "<path>" <+obstacle>.<?hint>':
    'El filtro nunca coincidirá: "<path>" <obstacle>.<hint>',
  'The filter can never match: no one event type fits what it asks of <paths>.':
    'El filtro nunca coincidirá: ningún tipo de evento cumple a la vez lo que pide de <paths>.',
  'The filter\'s "<path>" is in no schema of its event types.<?hint>':
    'La ruta "<path>" del filtro no está en el esquema de ninguno de sus tipos de evento.<hint>',
  ' Did you mean "<path>"?': ' ¿Quisiste decir "<path>"?',
  'is not in the schema': 'no está en el esquema',
  'is of type <kinds>, and the filter needs <kind>': 'es de tipo <kinds>, y el filtro necesita <kind>',
  'is always one of <choices><more>': 'siempre es uno de estos valores: <choices><more>',
  'is always within <range>': 'siempre está dentro de <range>',
  'has a range that holds no number': 'tiene un intervalo que no contiene ningún número',
  'must both be missing and have a value': 'tendría que faltar y a la vez tener un valor',
};
