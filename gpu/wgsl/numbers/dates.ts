/**
 * The proleptic Gregorian calendar. Years start in March here, which puts the leap day last, and
 * repeat in eras of 400 years or 146,097 days. All division is unsigned.
 */
export const DATES: string = /* wgsl */ `
// The days of an era before one of its years.
fn date_year_start(year: u32) -> u32 {
  return 365u * year + year / 4u - year / 100u + year / 400u;
}

// The days of a year before one of its months, counted from March as 0.
fn date_month_start(month: u32) -> u32 {
  return (153u * month + 2u) / 5u;
}

// Gives (year, month, day) for days since 1970.
fn date_parts(days: i32) -> vec3i {
  // The lowest i32 is day 131,235 of era -14,695.
  let since_lowest = bitcast<u32>(days) ^ 0x80000000u;
  let rest = since_lowest % 146097u + 131235u;
  let era = i32(since_lowest / 146097u + rest / 146097u) - 14695;
  let day = rest % 146097u;
  let year = (day - day / 1460u + day / 36524u - day / 146096u) / 365u;
  let day_of_year = day - date_year_start(year);
  let month = (5u * day_of_year + 2u) / 153u;
  return vec3i(
    era * 400 + i32(year) + i32(month >= 10u),
    i32((month + 2u) % 12u) + 1,
    i32(day_of_year - date_month_start(month)) + 1,
  );
}

// Gives days since 1970. Not ok for a day that does not exist, or a year beyond 271,820 either way.
fn date_from_parts(year: i32, month: i32, day: i32) -> Checked {
  // Adding 680 eras makes every valid year positive. 1970 then starts on day 100,065,428.
  let shifted = bitcast<u32>(year) + 272000u - u32(month <= 2);
  let start = date_year_start(shifted) + date_month_start((bitcast<u32>(month) + 9u) % 12u);
  let days = bitcast<i32>(start + bitcast<u32>(day) - 1u - 100065428u);
  let exists = all(date_parts(days) == vec3i(year, month, day));
  return Checked(i64_from_i32(days), exists & (year >= -271820) & (year <= 271820));
}
`;
