// Where the user was reading in each session that they left away from its end.

/** A row, and how far its top is below the top of the list. */
export interface Place {
  key: string;
  offset: number;
}

export const readingPlaces = new Map<string | undefined, Place | undefined>();
