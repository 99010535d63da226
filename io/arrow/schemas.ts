import { type DataType, Field, Schema } from "apache-arrow";

/** `field`, with `change` applied to its type and to each type in that. */
export function mapTypes(field: Field, change: (type: DataType) => DataType): Field {
  return mapFields(
    field,
    (part) => new Field(part.name, change(part.type), part.nullable, part.metadata),
  );
}

/** apache-arrow leaves out a name that is falsy, and Polars refuses that. Empty bytes are not. */
export function schemaToWrite(fields: readonly Field[]): Schema {
  const named = ({ name, type, nullable, metadata }: Field): Field =>
    new Field(name || new Uint8Array() as never, type, nullable, metadata);
  return new Schema(fields.map((field) => mapFields(field, named)));
}

function mapFields(field: Field, change: (field: Field) => Field): Field {
  const children = field.type.children?.map((child: Field) => mapFields(child, change));
  const type = children ? Object.create(field.type, { children: { value: children } }) : field.type;
  return change(new Field(field.name, type, field.nullable, field.metadata));
}
