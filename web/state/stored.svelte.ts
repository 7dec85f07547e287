/** A value that outlives a reload. */
export class Stored<Value> {
  private current = $state.raw<Value>();

  constructor(
    private readonly storage: Storage,
    private readonly key: string,
  ) {
    this.current = JSON.parse(storage.getItem(key) ?? 'null') ?? undefined;
  }

  get value(): Value | undefined {
    return this.current;
  }

  set value(value: Value | undefined) {
    this.current = value;
    this.storage.setItem(this.key, JSON.stringify(value ?? null));
  }
}
