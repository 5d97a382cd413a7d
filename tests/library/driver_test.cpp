#include "support/driver.h"

#include "library/user.h"

TEST_CASE("the library multiplies, or else refuses a driver that cuts loops short by its name") {
  const User user;
  if (driver_cuts_loops()) {
    CHECK_THROWS_WITH(user.can_multiply(), Has(driver_name(user.info)));
  } else {
    CHECK(user.can_multiply());
  }
}
