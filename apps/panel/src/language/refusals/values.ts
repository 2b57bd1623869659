/** What any field may be told: its kind, its length, its members, or the form of a time. */
export const VALUES = {
  'is required': 'se requiere un valor',
  'is given twice': 'aparece dos veces',
  'is not allowed': 'no se permite',
  'is not valid': 'el valor no es válido',
  'is not a known field: <+hint>': 'no es un campo conocido: <hint>',
  'the fields are <+names>': 'los campos son <names>',
  'there are none here': 'aquí no hay ninguno',
  'must be <+description>': 'debe ser <description>',
  'must be one of <+choices>': 'debe ser uno de estos valores: <choices>',
  '<+shown> and <+count> more': '<shown> y <count> más',
  'must be a string': 'debe ser un texto',
  'must be true or false': 'debe ser true o false',
  'must be a whole number from <min> to <max>': 'debe ser un número entero de <min> a <max>',
  'must be "test" or "live"': 'debe ser "test" o "live"',
  'must be a JSON object': 'debe ser un objeto JSON',
  'must not be empty': 'no puede quedar en blanco',
  'must be at most <max> characters': 'debe tener como máximo <max> caracteres',
  'must be at most <max> KiB': 'debe ocupar como máximo <max> KiB',
  'must be at most <max> KiB, and is <size> bytes': 'debe ocupar como máximo <max> KiB y ocupa <size> bytes',
  'must be nested at most <max> deep': 'debe tener como máximo <max> niveles de anidación',
  'must not hold a NUL or half of a surrogate pair':
    'no puede contener un carácter nulo (NUL) ni uno incompleto',
  'a string of 1 to 64 letters, digits and _ . : -':
    'un texto de 1 a 64 caracteres, con letras sin tilde, dígitos y _ . : -',
  'a string of 1 to 64 letters, digits, _ and -':
    'un texto de 1 a 64 caracteres, con letras sin tilde, dígitos, _ y -',
  'must be an object with the fields <fields>': 'se requieren estos campos: <fields>',
  'must have only the fields <fields>': 'solo se admiten estos campos: <fields>',
  'must have "<field>"': 'falta <field>',
  'has a field "<field>" that <+fault>': 'el campo <field> <fault>',
  'must be a next_cursor that this list gave': 'debe ser un next_cursor que haya dado esta lista',

  'an RFC 3339 time, such as 2026-10-12T16:15:04Z': 'una fecha y hora RFC 3339, como 2026-10-12T16:15:04Z',
  'must be a string that holds <+example>': 'debe ser un texto con <example>',
  'is a list, as Jackson writes a time with no offset: send an Instant, or <+example>':
    'es una lista, que es como Jackson escribe una hora sin zona horaria: envía un Instant o <example>',
  'is what Go and .NET write for a time that was never set: set it, or leave it out':
    'es lo que escriben Go y .NET para una fecha sin asignar: asígnala u omítela',
  'is ambiguous without an offset: end it with Z or one such as -06:00':
    'la hora es ambigua sin zona horaria: termínala con Z o con un desfase como -06:00',
  'is a date with no time of day: send <+example>': 'es una fecha sin hora: envía <example>',
  'is a number whose unit is in doubt, since Unix time is read only from September 2001 to 2099: send <+example>':
    'es un número de unidad dudosa, pues el tiempo Unix solo se lee de septiembre de 2001 a 2099: envía <example>',
};
