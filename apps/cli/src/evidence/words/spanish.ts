import type { Words } from './words';

const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;

export const SPANISH: Words = {
  problems: {
    not_utf8: (file) =>
      `${file} no es texto en UTF-8. Si está comprimido, descomprímelo. Si Windows lo guardó como «Unicode» (UTF-16), guárdalo de nuevo como UTF-8.`,
    too_large: (file) =>
      `${file} es demasiado grande, o tiene una línea demasiado larga, para ser lo que se pide.`,
    reformatted: (file) =>
      `${file} parece un archivo de evidencia con líneas partidas, sangradas, reordenadas o añadidas. Usa el archivo tal como se exportó, y envíalo como adjunto.`,
    newer_format: (file) =>
      `${file} tiene un formato que esta versión de Aviso no conoce. Usa una más reciente.`,
    not_evidence: (file) => `${file} no es un archivo de evidencia ni un punto de control.`,
    no_checkpoint: (file) =>
      `${file} no contiene ningún punto de control. \`aviso evidence checkpoint\` guarda uno.`,
    damaged_checkpoint: (file) =>
      `Un punto de control de ${file} está incompleto. Necesita cuatro líneas: el nombre del registro, su tamaño, su hash y la firma.`,
    no_key: (file) =>
      `${file} no contiene ninguna clave pública. Su forma es nombre+1a2b3c4d+…, como la muestra \`aviso evidence keys\`.`,
    damaged_key: (file) =>
      `Una clave pública de ${file} está incompleta o mal copiada. Cópiala de nuevo, con su nombre.`,
    key_in_evidence: (file) =>
      `${file} es un archivo de evidencia, que no puede dar fe de sí mismo. Pide la clave pública al operador.`,
    no_proof_list: (file) => `${file} no es una respuesta de GET /v1/evidence/consistency.`,
  },
  faults: {
    unreadable_line: () => 'Esta línea fue alterada o está dañada, y no se puede leer.',
    bad_signature: () => 'El punto de control fue alterado: su firma no corresponde a lo que dice.',
    unknown_key: ({ key }) =>
      `El punto de control está firmado con la clave ${key}, que no indicaste. Es de otra instalación, o es falso, o el operador cambió de clave y las necesitas todas.`,
    other_log: ({ origin, expected }) =>
      `El punto de control es del registro ${origin}, y no de ${expected}.`,
    entry_altered: ({ index, delivery_id }) =>
      `Los datos de este intento${delivery_id ? ` (${delivery_id})` : ''} no son los que el registro selló como asiento ${index}. Se alteraron los datos o su prueba.`,
    unknown_entry: ({ index }) =>
      `El asiento ${index} está en el registro, pero con una forma que esta versión de Aviso no conoce. Usa una más reciente.`,
    body_altered: ({ index }) =>
      `El mensaje que acompaña al asiento ${index} no es aquel cuyo hash selló el registro.`,
    out_of_scope: ({ index, scope }) =>
      `El archivo dice tratar de ${scope}, pero el asiento ${index} trata de otra cosa.`,
    repeated: ({ index }) => `El asiento ${index} aparece más de una vez en el archivo.`,
    miscounted: ({ said, found }) =>
      `El archivo se escribió con ${count(said, 'comprobante')}, y ahora tiene ${found}.`,
    altered_at_export: ({ attempts }) =>
      `Al escribir el archivo, el propio Aviso halló en su base de datos cambios o borrados en ${count(attempts, 'intento')}.`,
    after_end: () => 'Se añadió algo después del final del archivo.',
    cut_short: () => 'El archivo está truncado: le falta la última línea.',
    empty: () => 'El archivo no contiene comprobantes ni puntos de control, así que no prueba nada.',
    forked: ({ size }) =>
      `El operador firmó dos registros distintos de ${count(size, 'asiento')}. El registro se reescribió, o se restauró de una copia de seguridad.`,
    not_extended: ({ from, to }) =>
      `Falla la prueba de que el registro de ${count(to, 'asiento')} continúa el de ${from}. El registro se reescribió o se restauró de una copia de seguridad, o la prueba fue alterada.`,
    no_consistency_proof: ({ from, to }) =>
      `Nada prueba aquí que el registro de ${count(to, 'asiento')} continúe el de ${from}. Pide una nueva exportación hecha con tu punto de control (--checkpoint).`,
  },
  atLine: (line) => `Línea ${line}`,
  atKept: (size) => `Tu punto de control de ${count(size, 'asiento')}`,

  attempt: (index, { number, delivery_id }) =>
    `Asiento ${index}: intento ${number} de la entrega ${delivery_id}`,
  labels: {
    document: 'Documento',
    taxpayer: 'Contribuyente',
    event: 'Evento',
    started: 'Inicio',
    destination: 'Destino',
    result: 'Resultado',
    location: 'Remite a',
    answer: 'Respuesta',
    body: 'Mensaje',
  },
  notRecorded: 'no consta',
  succeeded: 'entregado',
  failed: 'fallido',
  status: (code) => `código ${code}`,
  bodyProved: (bytes) => `${count(bytes, 'byte')}, tal como se registró`,
  bodyAbsent: 'no está en este archivo',

  notVerified: 'NO VERIFICADO. No confíes en este archivo.',
  moreFaults: (more) => `Y ${more} más. --json los muestra todos.`,
  soundAlone: (receipts) => `Comprobantes válidos por sí solos: ${receipts}.`,

  verified: 'VERIFICADO. Este archivo prueba que:',
  signed: (origin, size, keys) =>
    `Quien tiene la clave ${keys} firmó el registro ${origin}, con ${count(size, 'asiento')}.`,
  recorded: (attempts) =>
    `Ese registro contiene ${attempts === 1 ? 'el intento' : `los ${attempts} intentos`} de arriba, sin cambio alguno.`,
  withoutBody: (attempts) =>
    `qué se envió en ${count(attempts, 'intento')}, cuyo mensaje no está en este archivo.`,
  extendsKept: (size) =>
    `El registro continúa tu punto de control de ${count(size, 'asiento')}: ninguno se cambió ni se borró.`,
  precedesKept: (size) =>
    `Tu punto de control de ${count(size, 'asiento')} es el posterior, y continúa este registro.`,
  unchangedSinceKept: (attempts) =>
    `Los datos de ${count(attempts, 'intento')} ya existían cuando obtuviste tu punto de control, y no han cambiado desde entonces.`,
  sealedAfterKept: (attempts, firstIndex) =>
    `desde cuándo existen los datos de ${count(attempts, 'intento')}. Tu punto de control solo cubre los asientos anteriores al ${firstIndex}.`,
  unsealed: (attempts) => `El archivo dice que omite ${count(attempts, 'intento')} aún sin sellar.`,

  doesNotProve: 'No prueba:',
  noKept:
    'desde cuándo existe el registro. El operador tiene la clave, y podría haberlo escrito de nuevo. Un punto de control que hayas guardado lo descarta (--checkpoint).',
  limits: [
    'que el receptor esté de acuerdo. Es el registro del operador, y no la firma del receptor.',
    'que las horas sean correctas. Son las del reloj del operador.',
    'que no hubiera otros intentos. Un archivo no puede mostrar lo que se dejó fuera de él.',
  ],
};
