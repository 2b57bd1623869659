/** Making an API key. */
export const KEYS = {
  'must be in the future': 'debe estar en el futuro',
  'is already in use': 'ya está en uso',
  'is required, unless role is given': 'hace falta, salvo que se indique un rol',
  'must be left out when role is given: a role holds in every tenant':
    'no se admite junto con un rol, que vale en todos los clientes',
  'must be left out when key is given': 'no se admite junto con la clave',
  'is required for a tenant key: "test" or "live"': 'hace falta en la clave de un cliente: "test" o "live"',
  'is required for any scope but events:publish': 'hace falta para cualquier permiso salvo events:publish',
  'must not hold events:publish, which is for keys with no tenant_id':
    'no puede incluir events:publish, que es para claves sin cliente',
  'must be a list of one or more of <choices>': 'debe ser una lista con uno o más de <choices>',
  'up to 1024 printable ASCII characters': 'un texto de hasta 1024 caracteres ASCII imprimibles',
  "the key's SHA-256, as 64 hexadecimal digits": 'el SHA-256 de la clave, en 64 dígitos hexadecimales',
};
