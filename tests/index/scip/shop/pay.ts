import { open } from "./parts";

export const note = "€ 🙂" + open("cart").total();
export const most = Math.max(1, 2);
