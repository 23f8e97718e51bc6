export class Cart {
  total(): number {
    return 1;
  }
}

export class Till {
  total(): number {
    return 2;
  }
}

// Only a compiler follows a conditional type.
export declare function open<K extends string>(kind: K): K extends `c${string}` ? Cart : Till;
