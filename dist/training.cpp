// Ordinary code for `lay-out` to optimise while it counts: parts of the standard library.

#include <algorithm>
#include <bitset>
#include <charconv>
#include <deque>
#include <map>
#include <numeric>
#include <random>
#include <regex>
#include <unordered_map>

template class std::basic_regex<char>;
template class std::basic_string<char16_t>;
template class std::bitset<200>;
template class std::deque<int>;
template class std::map<std::string, unsigned char>;
template class std::unordered_map<short, double>;
template class std::vector<bool>;

bool search(const std::string &Text, const std::regex &Pattern) {
  return std::regex_search(Text, Pattern);
}

template <typename Number, typename Engine> struct Numbers {
  static Number sort(std::vector<Number> &All, std::seed_seq &Seeds, char *Text) {
    Engine Random(Seeds);
    std::shuffle(All.begin(), All.end(), Random);
    std::stable_sort(All.begin(), All.end());
    std::sort(All.rbegin(), All.rend());
    std::from_chars(Text, std::to_chars(Text, Text + 70, All[0], All[1]).ptr, All[2], All[3]);
    return std::gcd(All[4], All[5]) + std::binomial_distribution<int>(All[6])(Random);
  }
};
template struct Numbers<signed char, std::mt19937>;
template struct Numbers<unsigned short, std::ranlux48>;
template struct Numbers<int, std::knuth_b>;
template struct Numbers<unsigned long, std::mt19937_64>;
