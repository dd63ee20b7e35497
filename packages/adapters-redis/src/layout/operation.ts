/** One request to the script. */
export interface Operation {
  readonly name:
    'records' | 'log' | 'commit' | 'drop' | 'announce' | 'select' | 'write' | 'publish';
  /** All in one Cluster slot. The first is the hash. */
  readonly keys: readonly string[];
  readonly args: readonly (string | number)[];
}
