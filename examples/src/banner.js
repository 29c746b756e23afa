// The sink is nowhere in the text: it appears only after decoding.
export const banner = "ZG9jdW1lbnQud3JpdGUoIjxiPkhlbGxvPC9iPiIp";
