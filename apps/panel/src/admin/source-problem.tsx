import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { language, say } from '../language/language';
import { Notice } from '../parts/states';

/** Each kind of problem by its code. The API's own words follow, since they hold the names and the SQL to run. */
const IN_SPANISH: Record<string, string> = {
  topic_missing: 'El topic no existe. Créalo o corrige su nombre en AVISO_SOURCES_FILE.',
  topic_forbidden: 'Kafka no deja que Aviso lea el topic. Concede a su usuario el permiso Read sobre él.',
  group_forbidden: 'Kafka no deja que Aviso use el grupo. Concede a su usuario el permiso Read sobre él.',
  own_topic: 'El topic es de Aviso y no puede ser una fuente. Indica uno tuyo en AVISO_SOURCES_FILE.',
  kafka_unavailable: 'No se puede leer de Kafka. Revisa los brokers y las variables AVISO_KAFKA_.',
  bad_variable:
    'La variable con la URL de la base de datos falta o no es válida. Defínela y reinicia fan-out.',
  sign_in_refused: 'La base de datos rechaza a Aviso. Revisa el usuario, la contraseña, su nombre y sslmode.',
  tls_failed: 'Falló la conexión TLS con la base de datos. Revisa el host, sslmode y sslrootcert.',
  unreachable: 'La base de datos no responde. Comprueba que esté en marcha, y su host y su puerto.',
  read_only: 'La base de datos es de solo lectura. Usa la principal, no una réplica.',
  no_encoding: 'La base de datos usa la codificación SQL_ASCII. Usa una en UTF8.',
  missing_table: 'No hay ninguna tabla con ese nombre. Créala o corrige el nombre, con su esquema.',
  missing_column: 'A la tabla le falta una columna. Añádela o corrige su nombre en AVISO_SOURCES_FILE.',
  missing_grant: 'Al usuario de Aviso le faltan permisos en la base de datos. Concédeselos.',
  row_security: 'La seguridad por filas puede ocultarle filas a Aviso. Exime a su usuario.',
  no_primary_key: 'La tabla no tiene clave primaria. Añade una.',
  no_order: 'La clave primaria no indica qué fila llegó primero. Define order_by.',
  bad_mark: 'La columna de marca debe ser un timestamp que sea nulo en cada fila nueva.',
  no_time_zone: 'La columna de occurred_at no tiene zona horaria. Conviértela en timestamptz.',
  table_locked: 'Otra sesión mantiene bloqueada la tabla. Las filas esperan a que termine su transacción.',
  table_slow: 'Leer la tabla tarda demasiado. Crea un índice en la columna que la ordena y ejecuta VACUUM.',
  row_kept:
    'Se tomó una fila, pero no se puede quitar. Revisa la clave foránea, el trigger o el bloqueo que lo impide.',
  too_many_kept:
    'Hay demasiadas filas que no se pueden quitar. Los otros avisos de esta fuente dicen por qué.',
};

export function SourceProblem({ source: { name, problem } }: { source: Schemas['SourceView'] }): ReactNode {
  if (!problem) return null;
  const english = `${problem.message} ${problem.remedy}`;
  return (
    <Notice tone="bad">
      <strong>{say(`${name} cannot be read.`, `No se puede leer ${name}.`)}</strong>
      {language.get() === 'en' ? (
        <p>{english}</p>
      ) : (
        <>
          <p>{IN_SPANISH[problem.code] ?? 'El mensaje del servicio dice por qué.'}</p>
          <small>
            Mensaje del servicio: <span lang="en">{english}</span>
          </small>
        </>
      )}
    </Notice>
  );
}
