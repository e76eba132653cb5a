#include <blemish/backends/engines.hpp>

int main() { const blemish::Engines engines{blemish::built_engines()}; }
