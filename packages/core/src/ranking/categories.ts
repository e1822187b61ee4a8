/** When people come to a kind of venue, and for how long. */
export interface CategoryHabit {
  /** For each two hours from midnight, its first-time visitors against those of the average venue. */
  hours: number[];
  /** For each class of length, from the briefest, how well a stay fits: 1 is usual. */
  lengths: number[];
  /** Its size says little of how many come. */
  isOpenAir?: boolean;
}

const ERRAND = [1, 1, 0.4, 0.05, 0.01];
const MEAL = [0.4, 1, 1, 0.15, 0.01];
const EVENING = [0.3, 0.8, 1, 0.7, 0.05];
const OUTING = [0.8, 1, 1, 0.5, 0.05];
const WORK = [0.6, 0.9, 1, 1, 0.7];

/** For a venue whose category is missing or unknown. */
const ANY: CategoryHabit = { hours: Array(12).fill(0.7), lengths: [1, 1, 1, 0.5, 0.15] };

/**
 * The hours of the first eight are smoothed from Foursquare check-ins in New York (Yang, Zhang, Zheng and Yu, 2015).
 * The other hours, and all lengths, are judged. An underscore joins two words.
 */
const HABITS: (CategoryHabit & { words: string })[] = [
  {
    words: 'arts entertainment museum gallery zoo aquarium attraction stadium arena casino castle bowling event events',
    hours: [1.3, 1, 0.8, 0.8, 0.8, 0.7, 0.8, 0.8, 1, 1.4, 1.5, 1.5],
    lengths: EVENING,
  },
  {
    words:
      'outdoors recreation park garden beach playground plaza square trail lookout viewpoint reserve peak pier ' +
      'cemetery monument lake marina',
    hours: [1, 1.1, 1.2, 1, 1, 1.2, 1.2, 1.1, 1.3, 1.3, 1, 1],
    lengths: OUTING,
    isOpenAir: true,
  },
  {
    words:
      'shop store retail supermarket market marketplace mall shopping bookshop bookstore boutique pharmacy drugstore ' +
      'chemist kiosk butcher greengrocer florist newsagent optician dealer bank bodega post_office fuel_station ' +
      'gas_station charging_station car_wash garden_centre travel_agency laundry',
    hours: [0.4, 0.5, 0.7, 0.8, 1, 1.1, 1.1, 1.2, 1.2, 1, 0.7, 0.5],
    lengths: ERRAND,
  },
  {
    words: 'food dining eatery',
    hours: [0.8, 0.9, 0.8, 0.9, 0.9, 1, 1.1, 1, 0.9, 0.9, 1.2, 1],
    lengths: [0.8, 1, 1, 0.15, 0.01],
  },
  {
    words: 'travel transport transportation station airport terminal subway metro ferry bus_stop platform rest_area',
    hours: [1.4, 1.4, 2.1, 2.1, 1.4, 1, 1, 1.2, 1.4, 1.3, 1.3, 1.4],
    lengths: [1, 1, 0.7, 0.3, 0.1],
  },
  {
    words: 'nightlife bar pub gastropub nightclub night_club lounge brewery biergarten beer_garden speakeasy karaoke',
    hours: [3.4, 2.7, 1.2, 0.6, 0.4, 0.4, 0.4, 0.6, 0.8, 1.2, 1.6, 2.4],
    lengths: EVENING,
  },
  {
    words: 'professional library hospital coworking conference convention community hall courthouse embassy',
    hours: [0.4, 0.5, 0.8, 1.1, 1.4, 1.1, 0.8, 0.8, 0.7, 0.6, 0.4, 0.4],
    lengths: WORK,
  },
  {
    words: 'college university school kindergarten campus classroom childcare',
    hours: [0.6, 0.7, 0.8, 1, 1.4, 1.3, 1, 0.9, 0.7, 0.6, 0.5, 0.5],
    lengths: WORK,
  },
  {
    words:
      'cafe coffee coffee_shop tea_room bakery breakfast bagel_shop donut_shop dessert_shop cream_shop pastry_shop ' +
      'juice_bar',
    hours: [0.1, 0.1, 0.5, 2, 2.2, 1.7, 1.3, 1.5, 1.1, 0.6, 0.4, 0.2],
    lengths: [1, 1, 0.9, 0.2, 0.01],
  },
  {
    words: 'fast_food food_truck food_court sandwich sandwich_shop deli pizza burger taco salad kebab snack',
    hours: [1.3, 1.3, 0.7, 0.6, 0.5, 1, 1.6, 1, 0.9, 1.1, 1.1, 1.1],
    lengths: [1, 1, 0.4, 0.05, 0.01],
  },
  {
    words: 'restaurant diner steakhouse bistro brasserie pizzeria joint noodle sushi_bar',
    hours: [0.5, 0.3, 0.2, 0.2, 0.3, 0.9, 1.5, 0.9, 1, 1.7, 1.7, 1],
    lengths: MEAL,
  },
  {
    words: 'cinema theatre theater multiplex opera concert_hall music_venue comedy_club',
    hours: [0.4, 0.1, 0.1, 0.1, 0.1, 0.3, 0.5, 0.8, 1.1, 2.2, 2, 1],
    lengths: [0.2, 0.3, 1, 0.7, 0.01],
  },
  {
    words: 'gym fitness yoga sports pool pitch court rink sauna spa golf',
    hours: [0.2, 0.2, 1.5, 2.2, 1.1, 0.8, 0.6, 0.7, 1.2, 1.3, 0.9, 0.3],
    lengths: [0.2, 0.7, 1, 0.3, 0.01],
  },
  {
    words:
      'doctor doctors dentist clinic medical medicine vet physiotherapist hairdresser salon barbershop barber ' +
      'doctors_office dentists_office massage_shop tattoo_shop',
    hours: [0.05, 0.05, 0.05, 0.3, 0.8, 0.7, 0.5, 0.5, 0.5, 0.3, 0.1, 0.05],
    lengths: [0.4, 1, 1, 0.15, 0.02],
  },
  {
    words: 'church worship cathedral chapel mosque synagogue temple shrine',
    hours: [0.2, 0.2, 0.5, 0.7, 1, 1.2, 0.7, 0.5, 0.6, 0.6, 0.3, 0.2],
    lengths: [0.7, 1, 1, 0.2, 0.02],
  },
  {
    // Maps list many that hardly anyone calls at.
    words: 'office factory warehouse studio',
    hours: [0.05, 0.05, 0.2, 0.6, 0.9, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05, 0.05],
    lengths: [0.5, 0.7, 1, 1, 1],
  },
  {
    words:
      'hotel hostel motel inn resort guest_house chalet campground camp_site caravan_site bed_breakfast home ' +
      'residence residential apartment apartments',
    hours: [3, 3, 2, 1.2, 0.7, 0.6, 0.6, 1, 1, 1, 1.3, 2.2],
    lengths: [0.4, 0.6, 0.8, 1, 1],
  },
];

const BY_WORDS = new Map(HABITS.flatMap((habit) => habit.words.split(' ').map((words) => [words, habit] as const)));

/** Goes by the last words that it knows, as those say what a venue is: a "Hotel Bar" is a bar. */
export function habitOf(category = ''): CategoryHabit {
  const plain = category.normalize('NFKD').toLowerCase();
  const words = plain.replace(/[\u0300-\u036f'’]/g, '').match(/[a-z]+/g) ?? [];
  for (let at = words.length - 1; at >= 0; at--) {
    const habit = BY_WORDS.get(`${words[at - 1]}_${words[at]}`) ?? BY_WORDS.get(words[at] as string);
    if (habit) return habit;
  }
  return ANY;
}
