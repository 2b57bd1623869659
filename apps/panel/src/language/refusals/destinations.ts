/** Where an endpoint leads: a webhook's URL, or a queue and what signs in there. */
export const DESTINATIONS = {
  'must be on one line, with no control or invisible characters':
    'debe ocupar una sola línea, sin caracteres de control ni invisibles',
  'must start with "https://", as in <example>': 'debe empezar con "https://", como en <example>',
  'must have a valid host and port, as in <example>':
    'debe tener un host y un puerto válidos, como en <example>',
  'must have a valid host, as in <example>': 'debe tener un host válido, como en <example>',
  'must have a port from 1 to 65535': 'debe tener un puerto de 1 a 65535',
  'must not hold a user name or password; put them in "headers", as {"Authorization": "Basic …"}':
    'no puede incluir usuario ni contraseña; ponlos en «Cabeceras adicionales», como Authorization: Basic …',
  '<+fault> once percent-encoded': '<fault> una vez codificados los caracteres especiales',
  'must use https<?exception>': 'debe usar https<exception>',
  '; plain http is allowed only in the test environment': '; http solo se permite en el entorno de pruebas',
  'must lead to a public address, not to <addresses>':
    'debe llevar a una dirección pública, no a <addresses>',

  'must be one that is on offer: <types>': 'debe ser uno de los disponibles: <types>',
  'must stay <type>; create another endpoint for another type':
    'debe seguir siendo <type>; crea otro endpoint para otro destino',
  'is a queue\'s, so the endpoint must be created with "type": "<type>"':
    'es de una cola (<type>), así que hay que crear el endpoint con «Enviar a una cola»',
  "is for webhooks, and this endpoint's type is <type>":
    'solo sirve para webhooks, y el destino de este endpoint es <type>',
  'are for queues; a webhook takes "headers", "oauth2" or "client_certificate"':
    'son para colas; un webhook usa cabeceras, OAuth2 o un certificado de cliente',
  "must be the queue's URL, not its ARN": 'debe ser la URL de la cola, no su ARN',
  'must be the queue\'s URL, as in "<example>"': 'debe ser la URL de la cola, como en "<example>"',
  'must use TLS, with "<scheme>"<?exception>': 'debe usar TLS, con "<scheme>"<exception>',
  '; only the test environment may do without': '; solo el entorno de pruebas puede prescindir de él',
  "must not name a topic that has the name of one of Aviso's own":
    'no puede indicar un tópico que se llame igual que uno de los de Aviso',
  "must not lead to Aviso's own Kafka": 'no puede llevar al Kafka del propio Aviso',
  'must end with "?queue=…" or "?exchange=…&routing_key=…", and have no other parameter':
    'debe terminar en "?queue=…" o en "?exchange=…&routing_key=…", sin ningún otro parámetro',
  'must have no virtual host, exchange, queue or routing key over <max> bytes':
    'el host virtual, el exchange, la cola y la clave de enrutamiento no pueden superar los <max> bytes',
  'must not hold a user name or password; put them in "credentials"':
    'no puede incluir usuario ni contraseña; ponlos en «Credenciales»',
  'must start with "<scheme>s://" for the type <type>, as in "<example>"':
    'debe empezar con "<scheme>s://" para el destino <type>, como en "<example>"',
  'must not hold a "#"; write it as %23': 'no puede contener "#"; escríbelo como %23',
  'must have one valid host and port, as in "<example>"':
    'debe tener un solo host y un puerto válidos, como en "<example>"',
  'must end with a topic\'s name, of up to 249 letters, digits, dots, hyphens and underscores, as in "<example>"':
    'debe terminar con el nombre de un tópico, de hasta 249 letras, dígitos, puntos, guiones y guiones bajos, como en "<example>"',
  'must be an object of texts, such as {"username": "…", "password": "…"}':
    'debe ser un objeto de textos, como {"username": "…", "password": "…"}',
  'ASCII text with no spaces': 'un texto ASCII sin espacios',
  'a region such as eu-west-1': 'una región como eu-west-1',
  "come to <count> with Aviso's own, and SQS takes at most <max>":
    'suman <count> con las de Aviso, y SQS admite como máximo <max>',
  'must not have the name "<name>", which SQS does not allow': 'SQS no permite el nombre "<name>"',
};
