/** The most columns in a file. */
export const MAX_COLUMNS = 100_000;

/** The most bytes in one record, and so in one field. */
export const MAX_RECORD_BYTES = 64 * 2 ** 20;
